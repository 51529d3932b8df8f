import { expect, test } from "vitest";
import { unsetSecrets } from "../../src/plan/unset-secrets.ts";
import { sandbox } from "../support/sandbox.ts";
import { RARELY } from "../support/schedules.ts";

test.for([
  ["Bearer ${{ secrets.A }}", ["A"]],
  ["${{ secrets.SET }} ${{ secrets.A }} ${{ secrets.A }}", ["A"]],
  ["${{ secrets.A ?? null }}", []],
  ["${{ secrets.A ?? secrets.SET }}", []],
  ["${{ inputs.key ?? secrets.A }}", []],
])("%s lacks %j", ([header, lacking]) => {
  const capability = { http: { url: "https://example.com", headers: { header } } };
  expect(unsetSecrets([capability], (name) => name === "SET")).toEqual(lacking);
});

const steps = [
  { id: "go", approve: "Go?" },
  { id: "tell", use: "notify.slack", with: { text: "${{ inputs.team }}" }, needs: ["go"] },
];
const plan = { inputs: { team: { type: "string", default: "all" } }, steps };

test("whoever is asked to approve hears of a secret that is not set", async () => {
  const behest = await sandbox().open();
  expect((await behest.plan(plan)).unset_secrets).toEqual(["SLACK_WEBHOOK_URL"]);
  const { job } = await behest.execute(plan, { yes: true });
  expect(job.notices).toEqual([expect.stringContaining("SLACK_WEBHOOK_URL")]);
});

test("whoever adds a schedule hears of a secret that the server will lack, and of what a replacement drops", async () => {
  const notices = [];
  const behest = await sandbox().open({ onNotice: (notice) => notices.push(notice) });
  await behest.schedules.add("n", plan, { cron: RARELY, yes: true, inputs: { team: "ops" } });
  expect(notices).toEqual([expect.stringContaining("SLACK_WEBHOOK_URL")]);
  await behest.schedules.add("n", plan, { cron: RARELY, yes: true, replace: true });
  expect(notices.at(-1)).toContain("had --input team");
});

test("trust names a secret that a project's plan needs through a bundled capability, and a misspelt folder", async () => {
  const box = sandbox();
  box.write(".behest/plans/tell.yaml", plan);
  box.write(".behest/plan/other.yaml", plan);
  const { secrets, faults } = await (await box.open()).project.trust({ yes: true });
  expect(secrets).toEqual([{ name: "SLACK_WEBHOOK_URL", set: false, used_by: ["workflow.tell"] }]);
  expect(faults).toMatchObject([{ place: expect.stringMatching(/plan$/), message: "is not read" }]);
});
