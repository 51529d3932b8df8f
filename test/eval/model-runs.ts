// What the evaluations of a model share: their flags, the choice of the model, the log, and the table.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import PQueue from "p-queue";
import { toJson } from "../../src/core/value.ts";
import { open } from "../../src/index.ts";
import { modelEndpoint } from "../../src/model/endpoint.ts";

export const RUN_OPTIONS = {
  skip: { type: "string", default: "0" },
  log: { type: "string" },
  report: { type: "boolean" },
  parallel: { type: "string", default: "1" },
  context: { type: "string" },
  "max-tokens": { type: "string" },
} as const;

/** A call may queue behind the others in flight, and a slow answer is still an answer. */
const TIMEOUT = "24h";

/** The user's model, for scratch homes. */
export async function chooseModel(flags) {
  const behest = await open();
  const { home } = behest.context;
  const endpoint = modelEndpoint(home);
  await behest.close();
  if (!endpoint) throw new Error("Set a model first: OPENAI_BASE_URL and OPENAI_MODEL, or `behest config model`.");
  Object.assign(process.env, { ...home.dotenv, ...process.env });
  const limits = { context: Number(flags.context) || undefined, max_tokens: Number(flags["max-tokens"]) || undefined };
  const config = { temperature: 0, ...home.config.model, timeout: TIMEOUT, ...JSON.parse(toJson(limits)) };
  return { name: endpoint.name, config };
}

/** The results so far, and a way to add one. With no file, they last only for this run. */
export function openLog(file) {
  const path = file && resolve(process.env.INIT_CWD ?? ".", file);
  const lines = path && existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  const results = lines.filter(Boolean).map((line) => JSON.parse(line));
  function add(result) {
    results.push(result);
    if (path) appendFileSync(path, `${toJson(result)}\n`);
  }
  return { results, add };
}

/** Works through the turns, several at once. After a failure it starts no more, and lets those in flight end. */
export async function inParallel(turns, flags, evaluate) {
  const queue = new PQueue({ concurrency: Number(flags.parallel) });
  try {
    await queue.addAll(turns.map((turn) => () => evaluate(turn)));
  } finally {
    queue.clear();
    await queue.onIdle();
  }
}

/** A Markdown table of the rows, under the names of the models that gave the results. */
export function table(rows, results) {
  if (rows.length === 0) return "There are no results.";
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const heads = Object.keys(rows[0]);
  const models = [...new Set(results.flatMap(({ model }) => model ?? []))].join(", ") || "none";
  const body = rows.map((row) => line(Object.values(row)));
  return [`Model: ${models}`, "", line(heads), line(heads.map(() => "---")), ...body].join("\n");
}
