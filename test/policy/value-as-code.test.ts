import { split } from "shlex";
import { expect, test } from "vitest";
import { refuseValueAsCode } from "../../src/policy/value-as-code.ts";

const check = (line, env) => () =>
  refuseValueAsCode({ argv: split(line).map((word) => word.replaceAll("@", "${{ inputs.x }}")), env });

test.each([
  "@ a",
  "env A=1 @",
  "sudo -u ann timeout 5 @",
  "sudo ssh host echo @",
  "sh @",
  "bash -c -- @",
  "bash -o pipefail -c 'echo @'",
  "bash -euxoc pipefail 'echo @'",
  "node --eval=@",
  "node -r ./setup.js -e @",
  "perl -e 1 -e @",
  "python3 -W ignore -c @",
  "deno eval @",
  "awk @ file",
  "sed -n @p file",
  "docker exec app sh -c 'echo @'",
])("a value would run in: %s", (line) => expect(check(line)).toThrow(/a value/));

test.each([
  "echo @",
  "sudo -u @ ls @",
  "timeout 5 curl @",
  "ssh @ uptime",
  "python3 -u tool.py @",
  "python3 tool.py -c @",
  "python3 -m json.tool @",
  "bash -v tool.sh @",
  "sh -c 'echo \"$1\"' sh @",
  "node -e 'console.log(1)' -- --name=@ -e @",
  "awk -v n=@ '{ print n }' @",
  "sed -n 1p @",
  "apt-get install ruby @",
])("a value stays data in: %s", (line) => expect(check(line)).not.toThrow());

test("a value cannot choose what runs through a variable", () => {
  expect(check("bash tool.sh", { BASH_ENV: "${{ inputs.x }}" })).toThrow("BASH_ENV");
  expect(check("bash tool.sh", { NAME: "${{ inputs.x }}" })).not.toThrow();
});
