import { expect, test } from "vitest";
import { loopback, sandbox } from "../../support/sandbox.ts";

/** A plugin whose server has moved the second of its two users to a new path. */
async function setUp() {
  const box = sandbox();
  let time = 0;
  const { url, requests } = await loopback(({ url }, response) => {
    if (url === "/v1/2") return response.writeHead(404).end();
    return url.startsWith("/bare")
      ? { id: 1 }
      : { id: 1, name: url.startsWith("/other") ? "Bob" : "Ann", time: time++ };
  });
  const manifest = (base, method = "GET") => ({
    namespace: "crm",
    capabilities: {
      user: { effect: "read", inputs: { id: { type: "integer" } }, http: { method, url: `${base}/\${{ inputs.id }}` } },
    },
  });
  const behest = await box.open();
  const imported = { manifests: [manifest(`${url}/v1`)], skipped: [] };
  await behest.sources.save([{ source: { name: "crm", kind: "plugin", location: "" }, imported }]);
  for (const id of [1, 2]) await behest.run("crm.user", { id });
  const offer = (...change) =>
    box.cli("repair", "crm.user", "--candidate", box.write("candidate.yaml", manifest(...change)));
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
    { args: { id: 1 }, result: "changed" },
  ]);
  expect((await behest.run("crm.user", { id: 2 })).job.status).toBe("succeeded");
  await behest.repairs.rollback("crm.user");
  expect((await behest.run("crm.user", { id: 2 })).job.status).toBe("failed");
});

test("a candidate that loses a field is refused, and one that reaches a new host is not even run", async () => {
  const { behest, url, offer } = await setUp();
  expect((await offer(`${url}/bare`)).data.replays[1]).toMatchObject({
    result: "regressed",
    detail: "lost .name, .time",
  });
  const other = await loopback(() => ({}));
  expect((await offer(other.url)).error.message).toContain(`also reaches the host ${other.url}`);
  expect(other.requests).toEqual([]);
  expect((await behest.inspect("crm.user")).origin.layer).toBe("plugin");
});

test("a candidate that gives another answer is refused, and one that would delete is not run", async () => {
  const { url, requests, offer } = await setUp();
  expect((await offer(`${url}/other`)).data.replays[1]).toMatchObject({ result: "regressed", detail: "altered .name" });
  expect((await offer(`${url}/v2`, "DELETE")).error.message).toContain("the method DELETE");
  expect(requests.filter(({ method }) => method !== "GET")).toEqual([]);
});
