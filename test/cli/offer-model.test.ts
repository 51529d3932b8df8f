import { describe, expect, test } from "vitest";
import { completion } from "../support/model.ts";
import { loopback, sandbox } from "../support/sandbox.ts";
import { atTerminal, hasTerminal, KEYS } from "../support/terminal.ts";

const REQUEST = "work out the meaning of life";
const PLAN = { steps: [{ id: "answer", value: "${{ 6 * 7 }}" }] };

/** Both programs are stood in for by servers of the test's own, so that their real ports are never tried. */
async function withServers(models, request = REQUEST) {
  const ollama = await loopback(() => ({ object: "list", data: null }));
  const studio = await loopback(({ url, body }) => {
    if (url === "/v1/models") return { data: models.map((id) => ({ id })) };
    return completion(body.includes(REQUEST) ? PLAN : { ok: true });
  });
  const box = sandbox({ OLLAMA_HOST: ollama.url.replace("http://", ""), LM_STUDIO_HOST: studio.url });
  const asked = () => [...ollama.requests, ...studio.requests].map(({ url }) => url);
  return { box, studio, asked, terminal: atTerminal(box, ["ask", request]) };
}

describe.skipIf(!hasTerminal)("at a terminal", { timeout: 60_000 }, () => {
  test("a declined request leads to a local model, and then to its plan", async () => {
    const { terminal, asked, studio, box } = await withServers(["nomic-embed-text", "small-chat"]);
    expect(await terminal.waitFor(/Set up a model now[\s\S]*No/)).toContain("cannot place");
    terminal.press("y");
    await terminal.waitFor(/Look for Ollama[\s\S]*No/);
    expect(asked()).toEqual([]);
    terminal.press("y");
    expect(await terminal.waitFor(/small-chat[\s\S]*Another/)).not.toContain("embed");
    terminal.press(KEYS.enter);
    await terminal.menu();
    await terminal.choose("Run");
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.text()).toContain("42");
    expect((await box.open()).context.home.config.model).toEqual({ base_url: `${studio.url}/v1`, name: "small-chat" });
  });

  test("Enter sets nothing up, and the exit code is the refusal's", async () => {
    const { terminal, asked } = await withServers(["small-chat"]);
    await terminal.waitFor(/Set up a model now[\s\S]*No/);
    terminal.press(KEYS.enter);
    expect([await terminal.exitCode(), asked()]).toEqual([78, []]);
  });

  test.each([
    ["n", []],
    ["y", ["/v1/models", "/v1/models"]],
  ])("with %j to looking, and no model there, it asks who serves one", async (key, requests) => {
    const { terminal, asked } = await withServers([]);
    await terminal.waitFor(/Set up a model now[\s\S]*No/);
    terminal.press("y");
    await terminal.waitFor(/Look for Ollama[\s\S]*No/);
    terminal.press(key);
    await terminal.waitFor("Who serves the model?");
    terminal.press(KEYS.ctrlC);
    expect([await terminal.exitCode(), asked()]).toEqual([130, requests]);
  });

  test("the one value that a request lacks is asked for", async () => {
    const { terminal, box } = await withServers([], "create a folder");
    await terminal.waitFor('What is the value of "path"?');
    terminal.press("my drafts", KEYS.enter);
    await terminal.menu();
    await terminal.choose("Run");
    expect([await terminal.exitCode(), box.exists("my drafts")]).toEqual([0, true]);
  });
});
