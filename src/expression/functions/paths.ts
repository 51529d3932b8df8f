import { TEXT } from "../variants.ts";
import { define, type Table } from "./entry.ts";

// `node:path` would do, but expressions also run in Temporal's sandbox, which has no Node modules.
function divide(path: string): { folder: string; name: string } {
  let end = path.length;
  while (end > 1 && path[end - 1] === "/") end--;
  const slash = path.lastIndexOf("/", end - 1);
  return { folder: slash < 0 ? "." : path.slice(0, slash) || "/", name: path.slice(slash + 1, end) };
}

export const paths: Table = {
  basename: define(["text", "text?"], TEXT, (_, path, ending) => {
    const { name } = divide(path);
    return ending && name !== ending && name.endsWith(ending) ? name.slice(0, -ending.length) : name;
  }),
  dirname: define(["text"], TEXT, (_, path) => divide(path).folder),
  extname: define(["text"], TEXT, (_, path) => {
    const { name } = divide(path);
    const dot = name.lastIndexOf(".");
    return dot > 0 && name !== ".." ? name.slice(dot) : "";
  }),
};
