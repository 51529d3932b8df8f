import { describe, expect, test } from "vitest";
import { CHROMIUM, dashboard, sees, status } from "../browser.ts";
import { appending } from "../plans.ts";

/** Keeps the page from learning of changes to a plan, until the function that it gives is called. */
async function freeze(page, planId) {
  const [address, held] = [`**/api/plans/${planId}`, []];
  await page.route(address, (route) => held.push(route));
  return async () => {
    await page.unroute(address);
    await Promise.allSettled(held.map((route) => route.continue()));
  };
}

describe.skipIf(!CHROMIUM)("deciding on a plan in a browser", () => {
  test("a decision on what is no longer so does nothing, and says what has happened", async () => {
    const { page, api, button, card, enter, tokenFor } = await dashboard();
    const agent = await tokenFor("agent");
    const { plan } = await api("execute", { plan: appending() }, agent);
    const review = async () => (await api(`plans/${plan.id}`)).plan.review.status;
    await enter(`plans/${plan.id}`);
    await sees(card("Review"), "Approve runs nothing");
    const thaw = await freeze(page, plan.id);
    await api(`plans/${plan.id}/reject`, { reason: "No" });
    await button("Approve").click();
    await sees(page.getByRole("alert"), "tester has rejected it");
    expect(await review()).toBe("rejected");

    await thaw();
    await button("Approve after all").click();
    await button("Reject").click();
    const { job } = await api(`plans/${plan.id}/execute`, {}, agent);
    await sees(card("Review"), "It has run");
    await page.getByLabel("Reason").press("Enter");
    await sees(page.getByRole("dialog"), `job ${job.id} of it has started`);
    expect(await review()).toBe("used");
  });

  test("Run, pressed again after its reply was lost, opens the job that it started", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    const { plan } = await api("plans", { plan: appending() });
    await enter(`plans/${plan.id}`);
    await page.route("**/execute", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button("Approve and run").click();
    await sees(card("Review"), "cannot be reached");
    await card("Latest jobs").waitFor();
    await button("Approve and run").click();
    await status(page, "succeeded");
    expect([(await api("jobs")).length, box.read("runs.txt")]).toEqual([1, "ran\n"]);
  });

  test("a plan or a call that an agent sends again shows its history, and is listed", async () => {
    const { page, api, card, enter, visit, tokenFor } = await dashboard();
    const agent = await tokenFor("agent");
    const first = await api("execute", { plan: appending() }, agent);
    await api(`plans/${first.plan.id}/reject`, { reason: "Wrong file" });
    await enter(`plans/${(await api("execute", { plan: appending() }, agent)).plan.id}`);
    for (const words of ["Rejected by tester", "Wrong file"]) await sees(card("Review"), words);

    const call = () => api("run", { id: "fs.append", inputs: { path: "a.txt", content: "x" } }, agent);
    await api(`plans/${(await call()).plan.id}/approve`, {});
    await call();
    await call();
    await visit("plans");
    await page.getByRole("link", { name: "fs.append" }).click();
    for (const words of ["some-agent is waiting", "Ran, as approved by tester"]) await sees(card("Review"), words);
  });

  test("says that a plan is outside the agent's paths, needs a model or came from a webhook", async () => {
    const { box, api, button, card, enter, visit, tokenFor } = await dashboard();
    const outside = await api("plans", { plan: appending("x", `${box.root}/outside.txt`) }, await tokenFor("agent"));
    await enter(`plans/${outside.plan.id}`);
    for (const words of ["outside the limits of some-agent", "outside.txt", "without the limits of some-agent"])
      await sees(card("Review"), words);
    expect(await button("Preview").count()).toBe(0);

    await visit(`plans/${(await api("plans", { plan: "llm.summarize", inputs: { input: "x" } })).plan.id}`);
    await sees(card("Review"), "It needs a model, and none is set");

    box.writeHome("plans/note.yaml", appending());
    const { token } = await api("tokens", { name: "deploys", plan: "note" });
    await visit(`plans/${(await api("hooks/deploys", {}, token)).plan_id}`);
    await sees(card("Review"), "It came from the webhook deploys");
    await button("Approve and run").click();
    await card("Result").waitFor();
    expect(box.read("runs.txt")).toBe("ran\n");
  });
});
