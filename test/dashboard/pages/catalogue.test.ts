import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasGitea, startGitea } from "../../support/gitea.ts";
import { CHROMIUM, dashboard, sees, status } from "../browser.ts";

describe.skipIf(!CHROMIUM)("the catalogue in a browser", () => {
  test("a switch keeps the config's comments, and what is switched off is called that", async () => {
    const { box, page, api, card, enter, visit } = await dashboard();
    const config = "# Mine\ndisabled:\n  # Too risky\n  - lab.c* # all of them\n";
    box.writeHome("config.yaml", config);
    const { plan } = await api("plans", { plan: "lab.say", inputs: { words: "x" } });
    const toggle = (name) => page.getByRole("switch", { name });
    await enter("catalogue?namespace=lab");
    await toggle("lab.charge").click();
    await sees(page.getByRole("alert"), "the pattern lab.c* switches it off");
    await toggle("lab.say").click();
    await page.getByRole("switch", { name: "lab.say", checked: false }).waitFor();

    await visit(`plans/${plan.id}`);
    await sees(card("Review"), "lab.say is switched off");
    await card("Review").getByRole("link", { name: "lab.say" }).click();
    await toggle("lab.say").click();
    await expect.poll(() => readFileSync(join(box.home, "config.yaml"), "utf8"), { timeout: 20_000 }).toBe(config);
  });

  test.skipIf(!hasGitea)(
    "a real Gitea appears when it is imported, says how to sign in, and then takes a reviewed call",
    async () => {
      const { box, page, api, button, card, enter } = await dashboard();
      const { url, token } = await startGitea(box);
      await enter("catalogue?q=gitea.createCurrentUserRepo");
      await page.getByRole("searchbox").waitFor();
      await api("specs", { name: "gitea", url: `${url}/swagger.v1.json` });
      await page.getByRole("link", { name: "gitea.createCurrentUserRepo" }).click();
      await card("Call it").getByLabel("name", { exact: true }).fill("demo");
      await button("Review").click();
      await button("Approve and run").click();
      await status(page, "failed");
      await sees(page.getByRole("alert"), "GITEA_TOKEN");
      expect(await page.locator("main").textContent()).not.toContain("behest repair");

      box.writeHome(".env", `GITEA_TOKEN=${token}\n`);
      await button("Replay").click();
      await button("Review").click();
      await button("Approve and run").click();
      await sees(card("Result"), "ann/demo");
      expect(await page.content()).not.toContain(token);
    },
    120_000,
  );
});
