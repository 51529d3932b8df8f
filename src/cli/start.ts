#!/usr/bin/env node
import { homePath } from "../home/location.ts";
import { CodeCache } from "./code-cache.ts";
import { requireWhenUsed } from "./deferred-modules.ts";

/** The file of `main.ts` in the bundle. Its name holds a hash of the whole build. */
declare const MAIN_CHUNK: string;

const cache = new CodeCache(`${homePath(process.env)}/code.cache`, `${MAIN_CHUNK} ${process.version} ${process.arch}`);
const modules = new Map<string, { exports: unknown }>();

/** The `require` that chunks use. They are all in one folder, so Node's module resolution is not needed. */
function load(id: string): unknown {
  if (!id.startsWith("./")) return requireWhenUsed(id);
  const known = modules.get(id);
  if (known) return known.exports;
  const module = { exports: {} };
  const file = __dirname + id.slice(1);
  modules.set(id, module);
  cache.compile(id, file).runInThisContext()(module.exports, load, module, file, __dirname);
  return module.exports;
}

/**
 * Handles Ctrl-Z. Left to the system, it could stop the process in the middle of a transaction, and lock every other
 * command out. A handler runs only between transactions. It is off while it raises the signal again.
 */
function suspend(): void {
  process.kill(process.pid, "SIGTSTP");
  process.once("SIGTSTP", suspend);
}

process.once("SIGTSTP", suspend);
process.once("exit", () => cache.save());
load(`./${MAIN_CHUNK}`);
