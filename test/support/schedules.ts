import { loopback, sandbox } from "./sandbox.ts";

/** It fires once a year, so that only `makeDue` makes it run. */
export const RARELY = "0 0 1 1 *";

export const appending = { steps: [{ id: "note", use: "fs.append", with: { path: "runs.txt", content: "ran\n" } }] };
export const failing = {
  description: "Read a file",
  steps: [{ id: "read", use: "fs.read", with: { path: "gone.txt" } }],
};

/** Moves the next run of every active schedule into the past, as the passing of time would. */
export function makeDue(behest, at = new Date(Date.now() - 1000).toISOString()) {
  behest.context.home.db.run("UPDATE schedules SET next_at = ? WHERE next_at IS NOT NULL", at);
}

export function runNow(behest) {
  makeDue(behest);
  return behest.schedules.runDue();
}

/** A home whose notifications go to a loopback webhook. `heard()` gives the messages so far. */
export async function notified(answer = () => ({})) {
  const hook = await loopback(answer);
  const box = sandbox();
  box.writeHome(".env", `NOTIFY_WEBHOOK_URL=${hook.url}/hooks/a-private-path\n`);
  box.writeHome("config.yaml", { notify: "notify.webhook" });
  return { box, hook, behest: await box.open(), heard: () => hook.requests.map(({ body }) => JSON.parse(body)) };
}
