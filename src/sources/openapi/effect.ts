// What an operation does to the server: by its method, unless a GET's name says that it changes something.

import type { Effect } from "../../plan/effect.ts";
import { effectOfMethod } from "../source.ts";

// Words that are as often nouns, such as "start", "stop", "set" and "archive", are left out.
const DESTROYS = new Set("delete remove destroy purge erase wipe revoke uninstall terminate".split(" "));
const CHANGES = new Set(
  `create add update send cancel reset enable disable activate deactivate logout signout restart reboot shutdown
   rename kick approve reject subscribe unsubscribe publish unpublish`.split(/\s+/),
);
/** In a path such as `/views.open` the last name is a method, so there these words are verbs too. */
const CHANGES_AS_METHOD = new Set(
  "start stop set archive open close push share request complete completed failed".split(" "),
);
const READS = new Set(
  `get list find search read show fetch retrieve check describe query lookup view preview download count is has can
   status history log logs info details`.split(/\s+/),
);

const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);

/** Some APIs, such as Slack's with `auth.revoke`, make changes with GET. Such a call must not run unasked. */
export function effectOfOperation(method: string, path: string, operationId: string): Effect {
  if (method !== "GET") return effectOfMethod(method);
  const lastFixedSegment = path.split("/").findLast((segment) => segment && !segment.includes("{")) ?? "";
  // Generators such as FastAPI end an id with its method, which says nothing of what it does.
  const words = wordsOf(operationId.replace(/(_get|UsingGET(_?\d+)?)$/, "") || lastFixedSegment);
  // Kubernetes runs a command in a container for a GET, and has "get" in that operation's name.
  if (/^(exec|execute|attach|portforward)$/i.test(lastFixedSegment)) return "unknown";
  if (words.some((word) => READS.has(word))) return "read";
  if (words.some((word) => DESTROYS.has(word))) return "destructive";
  const methodWords = lastFixedSegment.includes(".") ? wordsOf(lastFixedSegment.split(".").at(-1) ?? "") : [];
  const changes = words.some((word) => CHANGES.has(word)) || methodWords.some((word) => CHANGES_AS_METHOD.has(word));
  return changes ? "write" : "read";
}
