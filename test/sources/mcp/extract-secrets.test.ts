import fc from "fast-check";
import { expect, test } from "vitest";
import { storeSecrets } from "../../../src/home/dotenv.ts";
import { Secrets } from "../../../src/secrets/secrets.ts";
import { extractServerSecrets, slotSecretReferences } from "../../../src/sources/mcp/extract-secrets.ts";
import { sandbox } from "../../support/sandbox.ts";

const homeOf = async (box = sandbox()) => (await box.open()).context.home;

test.each([
  [{ headers: { Authorization: "Bearer abcdef", "X-Tenant": "acme", Cookie: "a=b" } }, ["abcdef", "a=b"]],
  [
    { env: { GH_PAT: "abcdef", LICENCE: "a1b2c3d4e5f6a7b8c9d0e1", KEY_FILE: "/etc/key", AUTH: "true" } },
    ["abcdef", "a1b2c3d4e5f6a7b8c9d0e1"],
  ],
  [{ env: { AWS_SECRET: "/abc/DEF123", DB: "postgres://ann:p@ss@db/shop?sslmode=require" } }, ["/abc/DEF123", "p@ss"]],
  [
    { args: ["--api-key=abcdef", "--header", "Authorization: Bearer ghijkl", "--no-auth", "serve"] },
    ["abcdef", "ghijkl"],
  ],
  [{ args: ["-e", "SLACK_TOKEN=abcdef", "--config", '{"apiKey":"ghijkl"}'] }, ["abcdef", '{"apiKey":"ghijkl"}']],
  [{ url: "https://a.example/mcp?api_key=ab%2Fcdef&team=red" }, ["ab%2Fcdef"]],
  [{ url: `https://a.example/s/${"a1".repeat(16)}/mcp` }, ["a1".repeat(16)]],
])("lifts the credentials, and only those, out of %j", async (given, expected) => {
  const home = await homeOf();
  const { server, secrets } = extractServerSecrets(home, "a", given);
  expect(Object.values(secrets)).toEqual(expected);
  storeSecrets(home, secrets);
  await home.reload();
  expect(new Secrets(home).render(server)).toEqual(given);
});

test("any text comes back as it was given", async () => {
  const home = await homeOf();
  const pieces = fc.constantFrom("${{", "}}", "$", "{", "'", "\\", "#", " ", "\n", "é", "key=", "://a:", "@", "x1");
  const text = fc.array(pieces, { maxLength: 8 }).map((parts) => parts.join(""));
  const property = fc.asyncProperty(text, async (value) => {
    const given = { args: [value], env: { PLAIN: value, TOKEN: value } };
    const { server, secrets } = extractServerSecrets(home, "a", given);
    storeSecrets(home, secrets);
    await home.reload();
    expect(new Secrets(home).render(server)).toEqual(given);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("a name in use keeps its value, and a secret that the user names is left to them", async () => {
  const box = sandbox();
  box.writeHome(".env", "# mine\nMCP_A_B_TOKEN=first-one");
  const home = await homeOf(box);
  const given = slotSecretReferences({ env: { TOKEN: "second-one", KEY: "${{ secrets.OWN }}" } });
  const { server, secrets } = extractServerSecrets(home, "a-b", given);
  expect(server.env).toEqual({ TOKEN: "${{ secrets.MCP_A_B_TOKEN_2 }}", KEY: "${{ secrets.OWN }}" });
  storeSecrets(home, secrets);
  expect(box.read("../home/.env")).toBe("# mine\nMCP_A_B_TOKEN=first-one\nMCP_A_B_TOKEN_2='second-one'\n");
});
