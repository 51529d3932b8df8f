import { namesRead } from "../../src/expression/template.ts";
import { table } from "./model-runs.ts";
import { SYSTEMS } from "./plans-systems.ts";

/** How many items two lists share, each counted as often as both have it. */
function overlap(found, wanted) {
  const left = [...wanted];
  const shared = found.filter((item) => left.includes(item) && left.splice(left.indexOf(item), 1));
  return { shared: shared.length, found: found.length, wanted: wanted.length };
}

const isExact = ({ shared, found, wanted }) => shared === found && shared === wanted;
const plain = (value) =>
  [value]
    .flat()
    .map((item) => (typeof item === "object" ? JSON.stringify(item) : item))
    .join();
const literal = (value) =>
  plain(value)
    .trim()
    .toLowerCase()
    .replace(/^(\d+)\.0+$/, "$1");
const lastField = (path = "") =>
  path
    .match(/[A-Za-z_][\w ]*/g)
    ?.at(-1)
    ?.trim() ?? "";

/** A drafted plan as lists to compare. A reference stands as the capability and the last field that it reads. */
function factsOfDraft(steps, lookup) {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const sources = (template, seen = []) =>
    namesRead(template ?? null, "steps").flatMap((id) => {
      const step = seen.includes(id) ? undefined : byId.get(id);
      return step?.use ?? (step ? sources(step.value, [...seen, id]) : []);
    });
  const calls = steps.filter(({ use }) => use);
  const argument = (value) => {
    const [source] = sources(value);
    return source ? `${source}:${lastField(/\.output([^}]*)/.exec(plain(value))?.[1])}` : literal(value);
  };
  return {
    steps: calls.map(({ use }) => use),
    edges: calls.flatMap((step) =>
      [...new Set(sources([step.with ?? null, step.for_each ?? null]))].map((from) => `${from} ${step.use}`),
    ),
    args: calls.flatMap((step) =>
      Object.entries(step.with ?? {})
        .filter(([name, value]) => value !== lookup(step.use)?.inputs[name]?.default)
        .map(([name, value]) => `${step.use} ${name} ${argument(value)}`),
    ),
  };
}

function factsOfGold(plan, { ids, inputName, lookup }) {
  const useOf = (id) => ids.get(plan.find((step) => step.id === id)?.capability);
  const argument = (value) => {
    const [, id, path] = /\$\{(\w+)([^}]*)\}/.exec(plain(value)) ?? [];
    return id ? `${useOf(id)}:${lastField(path)}` : literal(value);
  };
  return {
    steps: plan.map(({ id }) => useOf(id)),
    edges: plan.flatMap(({ id, needs }) => [...new Set(needs.map(useOf))].map((from) => `${from} ${useOf(id)}`)),
    args: plan.flatMap(({ id, args }) =>
      Object.entries(args)
        .filter(([name, value]) => value !== lookup(useOf(id))?.inputs[inputName(name)]?.default)
        .map(([name, value]) => `${useOf(id)} ${inputName(name)} ${argument(value)}`),
    ),
  };
}

/** Compares drafted steps with a query's gold plan, or with its gold calls where the set has no more. */
export function compare(steps, query, set) {
  const found = factsOfDraft(steps, set.lookup);
  const wanted = query.plan ? factsOfGold(query.plan, set) : { steps: query.relevant };
  const counts = Object.entries(wanted).map(([kind, list]) => [kind, overlap(found[kind], list)]);
  return { ...Object.fromEntries(counts), matches: counts.every(([, count]) => isExact(count)) };
}

const sum = (rows, pick) => rows.reduce((total, row) => total + (pick(row) ?? 0), 0);
const percent = (part, whole) => (whole ? ((100 * part) / whole).toFixed(0) : "–");
const f1 = (rows, kind) =>
  percent(
    2 * sum(rows, (row) => row[kind]?.shared),
    sum(rows, (row) => row[kind] && row[kind].found + row[kind].wanted),
  );

function summarise(set, system, rows) {
  const count = (test) => rows.filter(test).length;
  const mean = (name, digits = 0) => (sum(rows, (row) => row.usage[name]) / rows.length).toFixed(digits);
  return {
    Set: set,
    System: system,
    Requests: rows.length,
    Shown: count((row) => row.shown),
    Valid: count((row) => row.valid),
    Correct: count((row) => row.correct),
    "Step F1": f1(rows, "steps"),
    "Edge F1": f1(rows, "edges"),
    "Arguments %": percent(
      sum(rows, (row) => row.args?.shared),
      sum(rows, (row) => row.args?.wanted),
    ),
    Calls: mean("calls", 1),
    "Tokens in": mean("prompt_tokens"),
    "Tokens out": mean("completion_tokens"),
  };
}

/** A Markdown table of the results, each of which holds every system's outcome for one request. */
export function report(results) {
  const sets = [...new Set(results.map(({ set }) => set))].sort();
  const rows = [...sets, "all"].flatMap((set) => {
    const own = results.filter((result) => set === "all" || result.set === set);
    return Object.keys(SYSTEMS).map((system) =>
      summarise(
        set,
        system,
        own.map((result) => result[system]),
      ),
    );
  });
  return table(rows, results);
}
