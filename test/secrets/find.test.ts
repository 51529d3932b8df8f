import { expect, test } from "vitest";
import { credentialsInData, valuesInFile } from "../../src/secrets/find.ts";

const valuesOf = (found) => [...new Set(Array.from(found, ([, value]) => value))];

test.each([
  ["API_KEY=made-up-1\nNAME=shop", ["made-up-1"]],
  ["export DB_PASSWORD='two words'", ["two words"]],
  ["curl -H 'Authorization: Bearer made-up-2'", ["made-up-2"]],
  [{ user: { name: "ann", password: "sunshine" } }, ["sunshine"]],
  [{ headers: { "X-Api-Key": "made-up-3" } }, ["made-up-3"]],
  [{ key: "name-1", issue_key: "SHOP-123", token: "hello", nextPageToken: "page-2", max_tokens: "4096" }, []],
  ["const token = readToken();\npassword = config.password;\nAPI_KEY=${API_KEY}\nTOKEN_FILE=/etc/token", []],
  [["--token", "made-up-4", "--name", "shop-1", "--password", "--verbose"], ["made-up-4"]],
  ["log in with password made-up-55, and run it with --api-key made-up-66", ["made-up-55", "made-up-66"]],
  ["reset the password tomorrow, see the secret notes-2026.txt", []],
  ['user,password\nann,made-up-7\n,"made,up-8"\n', ["made-up-7", "made,up-8"]],
  ["name\tapi_key\r\nann\tmade-up-9\r\n", ["made-up-9"]],
  [{ jsonwebtoken: "^9.0.0" }, []],
  [{ password: "${{ inputs.password }}" }, []],
])("the credentials in %j", (data, expected) => expect(valuesOf(credentialsInData(data))).toEqual(expected));

test("a credential file gives every value but switches, counts and paths", () => {
  const text = '# A comment\nA=p4ss#word two # why\nB="x=1"\nPORT=3000\nDEBUG=true\nLOG=/var/log/a\nEMPTY=\n';
  expect(valuesOf(valuesInFile(text))).toEqual(["p4ss#word two", "x=1"]);
});

test("a long run of assignments is not searched again from each of them", () => {
  expect([...credentialsInData("token=".repeat(200_000))].length).toBeLessThan(1000);
});
