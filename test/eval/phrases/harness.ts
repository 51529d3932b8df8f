import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { render } from "../../../src/expression/template.ts";
import { checkPlan } from "../../../src/plan/check.ts";
import { planFromPhrases } from "../../../src/planner/phrases/index.ts";

/** A Thursday. */
export const NOW = new Date(2026, 2, 19, 15, 30);

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const PROJECT = {
  "README.md": "# Demo\n",
  "CHANGELOG.md": "",
  LICENSE: "",
  Makefile: "",
  "package.json": '{ "name": "demo", "version": "1.2.3", "license": "MIT", "scripts": {}, "dependencies": {} }',
  "config.yaml": "port: 8080\nhost: localhost\n",
  "users.csv": "name,email,age,country\n",
  "orders.csv": "id,customer,status,total,date\n",
  "products.json": '[{ "name": "pen", "price": 2, "category": "office" }]',
  "events.jsonl": '{ "type": "click", "user": "ann" }\n',
  "notes.txt": "",
  "server.log": "",
  "build.log": "",
  "src/app.ts": "",
  "src/utils.ts": "",
  "docs/guide.md": "",
  "test/app.test.ts": "",
  "logs/old.log": "",
  "dist/app.js": "",
  "backup/.keep": "",
};

const SHOP = `
namespace: shop
capabilities:
  order.list:
    description: List orders, newest first
    effect: read
    examples: ["show the last {limit} orders", "list {status} orders"]
    inputs:
      status: { type: string, enum: [open, paid], optional: true }
      limit: { type: integer, default: 20 }
    output: { type: array, items: { type: object, properties: { id: { type: string }, total: { type: number } } } }
    exec: { argv: [shopctl, orders], parse: json }
  order.refund:
    description: Refund an order
    effect: write
    inputs: { id: { type: string } }
    exec: { argv: [shopctl, refund, "\${{ inputs.id }}"] }
`;

/** A repository, and a home with one manifest of the user's own. */
export function furnish(home, cwd) {
  const files = Object.entries(PROJECT).map(([path, text]) => [join(cwd, path), text]);
  for (const [file, text] of [...files, [join(home, "capabilities/shop.yaml"), SHOP]]) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  const options = { cwd, env: { PATH: process.env.PATH } };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Ann", "-c", "user.email=bob@example.com", ...args], options);
  git("init", "-q");
  git("commit", "-q", "--allow-empty", "-m", "start");
  for (const name of ["release", "staging"]) git("branch", name);
}

/** A plan on one line: `git.log limit=5 ; data.count rows=$1`, where $1 is the first step's output. */
export function brief({ steps }, catalog) {
  const show = (value) =>
    String(/\b(now|today)\(\)/.test(value) ? render(value, {}, { now: +NOW, zone: ZONE }) : value)
      .replace(/^\$\{\{ (.*) \}\}$/, "$1")
      .replace(/steps\.(\w+)\.output/g, (_, id) => `$${steps.findIndex((step) => step.id === id) + 1}`)
      .replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d).*/, (_, day, time) =>
        /00:00|23:59/.test(time) ? day : `${day}T${time}`,
      );
  return steps
    .map(({ use, with: args = {}, for_each, value }) => {
      if (!use) return show(value);
      const given = Object.entries(args).filter(([name, value]) => value !== catalog.get(use).inputs[name]?.default);
      const each = for_each ? [`each=${show(for_each)}`] : [];
      return [use, ...each, ...given.map(([name, value]) => `${name}=${show(value)}`).sort()].join(" ");
    })
    .join(" ; ");
}

export async function attempt(catalog, request, cwd, piped?) {
  try {
    const plan = await planFromPhrases(catalog, request, { cwd, now: NOW, piped });
    const { faults } = checkPlan(plan, { lookup: catalog.get });
    return faults.length > 0 ? `FAULT ${faults[0].message}` : brief(plan, catalog);
  } catch (error) {
    if (error.type !== "config_error" && !error.data?.question) throw error;
    return "-";
  }
}

const sameCall = (step) =>
  step
    .split(/ (?=\w+=)/)
    .sort()
    .join(" ");
const samePlan = (a, b) => a.split(" ; ").map(sameCall).join() === b.split(" ; ").map(sameCall).join();

/** Each line of a batch is `REQUEST => PLAN`, with `||` between plans that are equally right, and `-` for a refusal. */
export async function runBatch(catalog, cwd, file) {
  const lines = readFileSync(file, "utf8")
    .split("\n")
    .filter((line) => line.includes(" => ") && !line.startsWith("#"));
  const results = [];
  for (const line of lines) {
    const [request, expected] = line.split(/ => (.*)/);
    // What needs a program that is missing here, such as ps, is not offered to the planner.
    const used = expected.split(/ ; | \|\| /).flatMap((step) => catalog.get(step.split(" ")[0]) ?? []);
    if (!used.every((capability) => catalog.isAvailable(capability))) continue;
    const plan = await attempt(catalog, request, cwd);
    const isRight = expected.split(" || ").some((option) => samePlan(option, plan));
    results.push({ request, expected, plan, outcome: isRight ? "right" : plan === "-" ? "declined" : "wrong" });
  }
  return results;
}
