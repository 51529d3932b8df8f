// The table for tasks that are judged by running them.
import { table } from "./model-runs.ts";

function summarise(group, system, results) {
  const count = (test) => results.filter(test).length;
  const counted = (outcome) => count((result) => result.outcome === outcome);
  function mean(field, digits = 0) {
    const total = results.reduce((sum, { usage }) => sum + (usage?.[field] ?? 0), 0);
    // Some endpoints count no tokens.
    return total === 0 ? "–" : (total / results.length).toFixed(digits);
  }
  return {
    Set: group,
    System: system,
    Tasks: results.length,
    Right: counted("right"),
    "Wrong, exit 0": counted("wrong"),
    "Failed or declined": counted("failed") + counted("declined"),
    "Planned in one call": count(
      ({ did, status, usage, planner }) => usage?.calls === 1 && planner !== "phrase" && (did || status === "asked"),
    ),
    "Planned by phrasings": count(({ planner }) => planner === "phrase"),
    "Asked for samples": count(({ askedForSamples }) => askedForSamples),
    Calls: mean("calls", 1),
    "Tokens in": mean("prompt_tokens"),
    "Tokens out": mean("completion_tokens"),
  };
}

/** A row for each system on each set, and on each group within a set. */
export function report(results) {
  const distinct = (values) => [...new Set(values)].sort();
  const groups = distinct(results.flatMap(({ set, group }) => [set, group]));
  const rows = groups.flatMap((name) => {
    const inGroup = results.filter(({ set, group }) => set === name || group === name);
    const of = (system) => inGroup.filter((result) => result.system === system);
    return distinct(inGroup.map(({ system }) => system)).map((system) => summarise(name, system, of(system)));
  });
  return table(rows, results);
}
