import { expect, test } from "vitest";
import { loopback, sandbox } from "../support/sandbox.ts";

/** A plugin whose server has moved the second of its two users to a new path. */
async function setUp() {
  const box = sandbox();
  const { url, requests } = await loopback(({ url }, response) =>
    url === "/v1/2" ? response.writeHead(404).end() : url.startsWith("/bare") ? { id: 1 } : { id: 1, name: "Ann" },
  );
  const manifest = (base) => ({
    namespace: "crm",
    capabilities: {
      user: { effect: "read", inputs: { id: { type: "integer" } }, http: { url: `${base}/\${{ inputs.id }}` } },
    },
  });
  const behest = await box.open();
  const imported = { manifests: [manifest(`${url}/v1`)], skipped: [] };
  await behest.sources.save([{ source: { name: "crm", kind: "plugin", location: "" }, imported }]);
  for (const id of [1, 2]) await behest.run("crm.user", { id });
  const offer = (base) => box.cli("repair", "crm.user", "--candidate", box.write("candidate.yaml", manifest(base)));
  return { box, behest, url, requests, offer };
}

test("repair copies the definition, then verifies the edit on the call that failed", async () => {
  const { box, requests } = await setUp();
  const { data } = await box.cli("repair", "crm.user");
  expect((await box.cli("repair", "crm.user")).exitCode).toBe(105);
  box.writeHome("capabilities/crm.user.yaml", box.read("../home/capabilities/crm.user.yaml").replace("/v1/", "/v2/"));
  expect((await box.cli("repair", "crm.user")).data).toMatchObject({ file: data.file, job: { status: "succeeded" } });
  expect(requests.at(-1).url).toBe("/v2/2");
  expect((await box.cli("repair", "crm.user", "--rollback")).error.message).toMatch(/edited since/);
});

test("a candidate that fixes a call is installed, and can be rolled back", async () => {
  const { behest, url, offer } = await setUp();
  const { data } = await offer(`${url}/v2`);
  expect(data.replays).toMatchObject([
    { args: { id: 2 }, result: "fixed" },
    { args: { id: 1 }, result: "same" },
  ]);
  expect((await behest.run("crm.user", { id: 2 })).job.status).toBe("succeeded");
  await behest.repairs.rollback("crm.user");
  expect((await behest.run("crm.user", { id: 2 })).job.status).toBe("failed");
});

test("a candidate that loses a field is refused, and one that reaches a new host is not even run", async () => {
  const { behest, url, offer } = await setUp();
  expect((await offer(`${url}/bare`)).data.replays[1]).toMatchObject({ result: "regressed", detail: "lost .name" });
  const other = await loopback(() => ({}));
  expect((await offer(other.url)).error.message).toContain(`also reaches the host ${other.url}`);
  expect(other.requests).toEqual([]);
  expect((await behest.inspect("crm.user")).origin.layer).toBe("plugin");
});
