import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { open } from "../../src/index.ts";
import { namespaceOf } from "../../src/plan/capability.ts";

const readLines = (file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));

/** The sets in a folder, or the folder itself if it is one. A set is a `tools.jsonl` and a `queries.jsonl`. */
export function findSets(folder) {
  const root = resolve(process.env.INIT_CWD ?? ".", folder);
  return [root, ...readdirSync(root).map((name) => join(root, name))]
    .filter((path) => existsSync(join(path, "tools.jsonl")))
    .map((path) => ({ name: basename(path), path }));
}

const toName = (text) => text.replace(/[^\w-]+/g, "_").replace(/^[_-]+|_+$/g, "") || "x";

/** Each tool's capability id. Where all are written `group.tool` or `group/tool`, the groups are the namespaces. */
function nameTools(tools) {
  const grouped = tools.every(({ id }) => /^[^./]*[^./\s][./]./.test(id));
  const taken = new Set();
  return new Map(
    tools.map(({ id }) => {
      let name = [...(grouped ? [] : ["api"]), ...(id.match(/[^./]+/g) ?? [id]).map(toName)].join(".");
      while (taken.has(name)) name += "_";
      taken.add(name);
      return [id, name];
    }),
  );
}

function toDefinition({ description, input, output }) {
  const inputs = Object.entries(input?.properties ?? {}).map(([name, schema]) => [
    inputName(name),
    input.required?.includes(name) ? schema : { ...schema, optional: true },
  ]);
  return { description, effect: "read", inputs: Object.fromEntries(inputs), output, exec: { argv: ["true"] } };
}

/** A tool's parameter as a capability's input is named. */
export const inputName = (name) => (/^[\w-]+$/.test(name) ? name : toName(name));

/** A set as manifests, with its queries. `ids` maps a tool's id to its capability's, as `relevant` and `also` are. */
export function readSet({ path }) {
  const tools = readLines(join(path, "tools.jsonl"));
  const ids = nameTools(tools);
  const manifests = new Map();
  for (const tool of tools) {
    const [namespace, ...rest] = ids.get(tool.id).split(".");
    if (!manifests.has(namespace)) manifests.set(namespace, { namespace, capabilities: {} });
    manifests.get(namespace).capabilities[rest.join(".")] = toDefinition(tool);
  }
  const rename = (list = []) => list.map((id) => ids.get(id) ?? id);
  const queries = readLines(join(path, "queries.jsonl")).map((query) => ({
    ...query,
    relevant: rename(query.relevant),
    also: rename(query.also),
  }));
  return { tools, ids, manifests: [...manifests.values()], queries };
}

/** A scratch home that offers the set's tools and nothing else. `close` removes it. */
export async function openSet(set, { config = {}, env = { PATH: process.env.PATH } } = {}) {
  const { manifests, ...data } = readSet(set);
  const home = mkdtempSync(join(tmpdir(), "behest-eval-"));
  const notices = [];
  const onNotice = (message) => {
    notices.push(message);
    console.error(`${set.name}: ${message}`);
  };
  const options = { home, env, onNotice };

  const empty = await open(options);
  const own = new Set(data.ids.values());
  const shared = new Set(manifests.map(({ namespace }) => namespace));
  const bundled = empty.context.catalog.ids().filter((id) => !own.has(id));
  await empty.close();
  const disabled = [...new Set(bundled.map((id) => (shared.has(namespaceOf(id)) ? id : `${namespaceOf(id)}.*`)))];
  writeFileSync(join(home, "config.yaml"), JSON.stringify({ disabled, ...config }));

  mkdirSync(join(home, "capabilities"), { recursive: true });
  manifests.forEach((manifest, at) => {
    writeFileSync(join(home, "capabilities", `${at}.json`), JSON.stringify(manifest));
  });
  const behest = await open(options);
  const close = () => behest.close().then(() => rmSync(home, { recursive: true }));
  return { ...data, behest, notices, close };
}
