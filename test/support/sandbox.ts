import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { open } from "../../src/index.ts";

export const CLI = resolve(import.meta.dirname, "../../dist/cli.cjs");

/** An empty home and working folder, removed when the test ends. */
export function sandbox(variables = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "behest-")));
  const home = join(root, "home");
  const cwd = join(root, "work");
  mkdirSync(cwd);
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const env = { PATH: process.env.PATH, HOME: root, USER: "tester", BEHEST_HOME: home, ...variables };

  const writeIn = (folder) => (path, content) => {
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" || content instanceof Uint8Array ? content : stringify(content));
    return file;
  };
  const start = (args, options = {}) =>
    execa(process.execPath, [CLI, ...args], {
      cwd,
      reject: false,
      extendEnv: false,
      ...("input" in options ? {} : { stdin: "ignore" }),
      ...options,
      env: { ...env, ...options.env },
    });

  return {
    root,
    home,
    cwd,
    env,
    /** Writes text, or any other value as YAML. */
    write: writeIn(cwd),
    writeHome: writeIn(home),
    read: (path) => readFileSync(join(cwd, path), "utf8"),
    exists: (path) => existsSync(join(cwd, path)),
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=Ann", "-c", "user.email=ann@example.com", ...args], {
        cwd,
        env,
        encoding: "utf8",
      }),
    /** Starts the built CLI and gives its process. */
    start,
    /** Runs the built CLI, and gives the envelope's fields beside `exitCode`, `stdout` and `stderr`. */
    async cli(...args) {
      const options = typeof args.at(-1) === "object" ? args.pop() : {};
      const { exitCode, stdout, stderr } = await start(args, options);
      const envelope = /^\{\s*"version"/.test(stdout) ? JSON.parse(stdout) : {};
      return { exitCode, stdout, stderr, ...envelope };
    },
    /** The library, from source, on this home. */
    async open(options = {}) {
      const behest = await open({ home, cwd, env, ...options });
      onTestFinished(() => behest.close());
      return behest;
    },
  };
}

/** A loopback server that records its requests. What the handler returns, if anything, is sent as JSON. */
export async function loopback(handler) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await text(incoming),
    };
    requests.push(request);
    const reply = await handler(request, response);
    if (reply === undefined || reply === response) return;
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
