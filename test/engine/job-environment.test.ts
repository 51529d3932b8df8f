import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

test.each([
  ["a secret of its manifest", ["echo", "${{ secrets.REGION }}"], "REGION"],
  ["a variable that its program asks for", ["sh", "-c", "set -u; echo $REGION"], undefined],
])("a job that lacked %s takes it from whoever resumes", async (_, argv, unsetSecret) => {
  const box = sandbox();
  box.writeHome("capabilities/my.yaml", { namespace: "my", capabilities: { go: { effect: "read", exec: { argv } } } });
  const { job } = await (await box.open()).run("my.go", {});
  expect([job.status, job.error.unset_secret]).toEqual(["failed", unsetSecret]);

  const later = await box.open({ env: { ...box.env, REGION: "north" } });
  expect((await later.jobs.resume(job.id)).job.status).toBe("succeeded");
});
