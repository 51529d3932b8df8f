import { expect, test } from "vitest";
import { effectOfOperation } from "../../../src/sources/openapi/effect.ts";

test.each([
  ["/auth.revoke", "auth_revoke", "destructive"],
  ["/apps.uninstall", "", "destructive"],
  ["/users/{id}/delete", "", "destructive"],
  ["/users/{id}/x", "deleteUserUsingGET", "destructive"],
  ["/user/logout", "logoutUser", "write"],
  ["/chat", "sendMessage", "write"],
  ["/views.open", "views_open", "write"],
  ["/files.remote.share", "", "write"],
  ["/issues/open", "", "read"],
  ["/share.members", "", "read"],
  ["/pods/{name}/exec", "connectCoreV1GetNamespacedPodExec", "unknown"],
  ["/jobs/delete", "getDeletePreview", "read"],
  ["/keys/revoked", "", "read"],
  ["/updates", "", "read"],
  ["/bus/stop/{id}", "stopById", "read"],
])("GET %s, called %j, is %s", (path, id, effect) => {
  expect(effectOfOperation("GET", path, id)).toBe(effect);
});
