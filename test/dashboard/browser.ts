import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { findProgram } from "../../src/platform/programs.ts";
import { sandbox } from "../support/sandbox.ts";

export const CHROMIUM = findProgram("chromium", process.env);

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const OWNER = "the-owner-token-of-this-test";

const text = { type: "string" };
const shell = (script, ...args) => ({ argv: ["sh", "-c", script, "sh", ...args] });

const MANIFEST = {
  namespace: "lab",
  capabilities: {
    say: {
      description: "Repeat some words",
      effect: "read",
      inputs: { words: text },
      exec: shell('printf %s "$1"', "${{ inputs.words }}"),
    },
    await: {
      description: "Wait until a file exists",
      effect: "read",
      inputs: { file: text },
      exec: shell('echo waiting >&2; until [ -e "$1" ]; do sleep 0.05; done', "${{ inputs.file }}"),
    },
    charge: {
      description: "Charge a card, slowly",
      effect: "write",
      exec: shell("echo charged >> charges; echo sent >&2; sleep 60"),
    },
    need: {
      description: "Fail unless a file exists",
      effect: "read",
      inputs: { file: text },
      exec: shell('cat "$1"', "${{ inputs.file }}"),
    },
  },
};

let launching: ReturnType<typeof chromium.launch> | undefined;
afterAll(async () => (await launching)?.close());

/** A real `behest serve`, and a page for it. The test fails if the page throws, breaks its policy or asks another host. */
export async function dashboard({ env = {}, viewport = { width: 1280, height: 900 } } = {}) {
  const box = sandbox({ BEHEST_TOKEN: OWNER, ...env });
  box.writeHome("capabilities/lab.yaml", MANIFEST);
  launching ??= chromium.launch({ executablePath: CHROMIUM, args: OFFLINE });

  async function serve(port = "0") {
    const server = box.start(["serve", "--port", port, "--compact"]);
    const stop = () => server.kill() && server;
    onTestFinished(async () => void (await stop()));
    const [line] = await once(createInterface(server.stdout), "line");
    return { ...JSON.parse(line).data, stop };
  }
  const server = await serve();

  const context = await (await launching).newContext({ viewport });
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(30_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().includes(server.url) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });

  async function api(path, body, token = OWNER) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const sending = body && { method: "POST", body: JSON.stringify(body) };
    return (await (await fetch(`${server.url}/api/${path}`, { headers, ...sending })).json()).data;
  }
  const button = (name) => page.getByRole("button", { name, exact: true });
  const visit = (path) => page.goto(`${server.url}/dashboard/#/${path}`);

  return {
    box,
    page,
    server,
    api,
    button,
    visit,
    restart: () => serve(new URL(server.url).port),
    card: (name) => page.getByRole("region", { name, exact: true }),
    tokenFor: async (role) => (await api("tokens", { name: `some-${role}`, role })).token,
    /** Opens a page, signing in with a pasted token. */
    async enter(path, token = OWNER) {
      await visit(path);
      await page.getByLabel("Token").fill(token);
      await button("Sign in").click();
      await button("Sign out").waitFor();
    },
  };
}

/** Waits until some text is in view. */
export const sees = (within, words) => within.getByText(words).first().waitFor();

/** Waits until the page's job has this status. */
export const status = (page, name) => page.locator("h1").getByRole("img", { name }).waitFor();
