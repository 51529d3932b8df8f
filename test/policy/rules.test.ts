import { expect, test } from "vitest";
import { judge } from "../../src/policy/rules.ts";

const rule = (text) => ({ action: text.split(" ")[0], match: text.split(" ")[1] });

test.each([
  ["data.convert", ["deny data.read"], "deny"],
  ["data.convert", ["allow data.read", "deny data.write"], "deny"],
  ["data.convert", ["ask data.write", "allow *"], "ask"],
  ["data.convert", ["allow data.read", "allow data.write"], "ask"],
  ["data.convert", ["allow data.convert", "deny data.write"], "allow"],
  ["data.set", ["deny data.write"], "deny"],
  ["data.query", ["deny data.read"], "deny"],
  ["fs.archive-files", ["deny fs.archive"], "deny"],
  ["script.read", ["deny fs.read", "allow *"], "deny"],
  ["script.change", ["ask fs.read", "allow *"], "ask"],
  ["script.change", ["deny fs.write"], "deny"],
  ["script.change", ["deny fs.delete"], "deny"],
])("%s does the work of other steps: under %j, the verdict is %s", (use, rules, action) => {
  const steps = [{ kind: "call", use, effect: "write" }];
  expect(judge({ steps }, { rules: rules.map(rule) }, { agent: false }).action).toBe(action);
});
