import { lstatSync } from "node:fs";
import { relative, resolve } from "node:path";
import { isInside } from "../../home/paths.ts";
import type { BuiltinCall } from "../builtin.ts";

function isFile(path: string): boolean {
  try {
    return lstatSync(path).isFile();
  } catch {
    return false;
  }
}

/** Nothing tells which files a script read. The ones that it names, in its text or its arguments, are the likeliest. */
export function filesNamedBy({ script, args }: BuiltinCall<"script.read">["args"], cwd: string): string[] {
  const quoted = [...script.matchAll(/(["'])(.*?)\1/g)].map(([, , text]) => text as string);
  const words = new Set([...script.split(/[\s"'`=<>|;&(),]+/), ...quoted, ...args.map(String)]);
  const paths = [...words].map((word) => resolve(cwd, word));
  return paths.filter((path) => isInside(cwd, path) && isFile(path)).map((path) => relative(cwd, path));
}
