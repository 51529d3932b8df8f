import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

const node = (script, ...args) => ({
  command: process.execPath,
  args: [resolve(import.meta.dirname, script), ...args],
});

export const unruly = (...args) => node("fixtures/unruly.mjs", ...args);

export const reference = (name, ...args) =>
  node(`../../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, ...args);

/** The job of one direct call. */
export const call = async (behest, id, args = {}) => (await behest.run(id, args, { yes: true })).job;

export const failureOf = (job) => job.steps.findLast((step) => step.error).error;

/** Whether a text is anywhere in the home, other than where credentials belong. */
export const leaks = (home, text) =>
  readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== ".env" && !entry.parentPath.endsWith("oauth"))
    .some((entry) => readFileSync(resolve(entry.parentPath, entry.name)).includes(text));
