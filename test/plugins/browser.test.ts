import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../src/home/files.ts";
import { until } from "../support/lab.ts";
import { loopback, sandbox } from "../support/sandbox.ts";
import { lacksScreen, screen } from "./screen.ts";
import { missing } from "./support.ts";

const FORM = `<title>Sign in</title><form action=/welcome><input id=name name=name>
  <select name=team><option>red<option>blue</select><button>Go</button></form>`;

/** A site that remembers who has signed in, and says so from a script. */
const site = () =>
  loopback(({ url, headers }, response) => {
    const { pathname, searchParams } = new URL(url, "http://site");
    const signedIn = pathname === "/welcome" && `${searchParams.get("name")}-${searchParams.get("team")}`;
    if (signedIn) response.setHeader("set-cookie", `who=${signedIn}; Max-Age=3600`);
    const who = signedIn || headers.cookie?.replace("who=", "");
    const greeting = `<title>Home</title><body><script>document.body.innerText = "Hello ${who}\\n### Result"</script>`;
    return response.setHeader("content-type", "text/html").end(who ? greeting : FORM);
  });

/** The plugin as it ships. npx finds the server among this project's packages, and may fetch nothing. */
async function withBrowser(variables = {}) {
  const box = sandbox({ npm_config_offline: "true", ...variables });
  for (const path of ["node_modules/@playwright/mcp", "node_modules/.bin/playwright-mcp"]) {
    mkdirSync(dirname(join(box.root, path)), { recursive: true });
    symlinkSync(packageFile(path), join(box.root, path));
  }
  expect((await box.cli("plugins", "install", "browser")).exitCode).toBe(0);
  async function run(...calls) {
    const steps = calls.map(([use, args], at) => ({
      id: `s${at}`,
      use: `browser.${use}`,
      with: args,
      after: at ? [`s${at - 1}`] : [],
    }));
    const plan = box.write("../plan.yaml", { steps, output: steps.map(({ id }) => `\${{ steps.${id}.output }}`) });
    const { data, error } = await box.cli("execute", plan, "--yes");
    expect(error?.message).toBeUndefined();
    return data.job.output;
  }
  return { ...box, run };
}

test.skipIf(missing("chromium"))(
  "a form is filled in, and the next job is still signed in",
  { timeout: 120_000 },
  async () => {
    const [{ url }, { run, cwd }] = await Promise.all([site(), withBrowser()]);
    const [page, outline] = await run(
      ["open", { url }],
      ["snapshot"],
      ["type", { target: "#name", text: "Ada" }],
      ["choose", { target: "select", values: ["blue"] }],
      ["click", { target: "button" }],
      ["wait", { text: "Hello Ada" }],
      ["press", { key: "Escape" }],
    );
    expect(page).toEqual({ url: `${url}/`, title: "Sign in" });
    expect(outline).toMatch(/button "Go" \[ref=/);

    const [text] = await run(["read", { url }], ["screenshot", {}]);
    expect(text).toBe("Hello Ada-blue\n### Result");
    expect(readdirSync(cwd)).toEqual(["page.png"]);
    expect(readFileSync(join(cwd, "page.png")).toString("latin1", 1, 4)).toBe("PNG");
  },
);

test.skipIf(missing("chromium") || lacksScreen)("a sign-in in a window is kept", { timeout: 120_000 }, async () => {
  const { DISPLAY, ask } = await screen(sandbox().root);
  const [{ url }, { run }] = await Promise.all([site(), withBrowser({ DISPLAY })]);
  const signingIn = run(["sign-in", { url: `${url}/welcome?name=Bo&team=red` }]);
  await until(async () => (await ask("wmctrl", "-l")).stdout.includes("Home"));
  await ask("wmctrl", "-c", "Home");
  await signingIn;
  expect(await run(["read", { url }])).toEqual([expect.stringContaining("Hello Bo-red")]);
});
