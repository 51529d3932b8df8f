import { existsSync } from "node:fs";
import { extname } from "node:path";
import type { Catalog } from "../catalog/catalog.ts";
import { parseNumber, toJson } from "../expression/value.ts";
import { expandPath } from "../home/files.ts";
import type { Lookup } from "../plan/capability.ts";
import { definitionOf, type Plan, type PlanDefinition } from "../plan/plan.ts";
import type { Database } from "../store/database.ts";
import { hasSucceeded } from "../store/jobs.ts";
import { insertRequest, requestsOfLength, wasRejected } from "../store/planner.ts";
import { findPlan } from "../store/plans.ts";
import { additions, CALENDAR_NAME, freezesFolder, freezesTime, isCap } from "./grounding.ts";
import { type Literal, literalsOf, mapLeaves, occurrences, standalone } from "./literals.ts";

interface Word {
  text: string;
  kind: "quoted" | "number" | "code" | "name" | "plain";
}

/** A word of the earlier request, and the one in its place now. */
interface Swap {
  kind: Word["kind"];
  from: string;
  to: string;
}

const MOST_SWAPS = 6;
const MOST_TRIED = 20;

/** Words that may be capitalised and still name nobody. */
const NOT_A_NAME =
  /^(i|me|my|myself|us|you|him|her|them|it|this|that|here|all|both|none|no|not|and|or|only|others?|(any|every|some|no) ?(one|body|thing|where)?|now|today|tonight|yesterday|tomorrow|last|next|first|latest)$/i;

function kindOf(text: string): Word["kind"] {
  if (/^(0|[1-9]\d*)(\.\d+)?$/.test(text)) return "number";
  if (/[\d/.@*_]/.test(text)) return "code";
  return /^\p{Lu}/u.test(text) && !NOT_A_NAME.test(text) && !CALENDAR_NAME.test(text) ? "name" : "plain";
}

function wordsOf(request: string): Word[] {
  const text = request.trim().replace(/(?<=[\p{L}\p{N}"'”])[.?!]$/u, "");
  const pieces = text.matchAll(/(?:"([^"]*)"|'([^']*)'|“([^”]*)”|`([^`]*)`)(?![^\s,;])|\S+?(?=[,;]?(?:\s|$))/g);
  return Array.from(pieces, ([whole, ...insides], at): Word => {
    const quoted = insides.find((inside) => inside !== undefined);
    if (quoted !== undefined) return { text: quoted, kind: "quoted" };
    const word = at === 0 && /^\p{Lu}\p{Ll}+$/u.test(whole) ? whole.toLowerCase() : whole;
    return { text: word, kind: kindOf(word) };
  });
}

/** How two requests of one length differ, unless it is in more than their values. */
function swapsBetween(before: Word[], now: Word[]): Swap[] | undefined {
  if (before.some(({ kind }, at) => kind !== now[at]?.kind)) return undefined;
  const swaps = before.map(({ kind, text }, at) => ({ kind, from: text, to: now[at]?.text ?? "" }));
  const changed = swaps.filter(({ from, to }) => from !== to);
  return changed.length <= MOST_SWAPS && changed.length < before.length ? changed : undefined;
}

const outline = (text: string) => text.replace(/\p{L}+/gu, "a").replace(/\d+/g, "9");

/** Whether the new value can stand wherever the old one stood, and mean the same kind of thing. */
function isAlike({ kind, from, to }: Swap, sites: Literal[], cwd: string): boolean {
  const whole = sites.every((site) => site.text === from && site.kind !== "text");
  // A mark that the old value lacked might have been escaped or encoded.
  const marks = to.match(whole ? /[^\p{L}\p{N} ,/_-]/gu : /[^\w-]/g) ?? [];
  if (!to || /["'`\\$]/.test(from + to) || marks.some((mark) => !from.includes(mark))) return false;
  // Models write 0 and 1 for reasons of their own, such as an index.
  if (kind === "number") return sites.length === 1 && Number(from) > 1 && from.includes(".") >= to.includes(".");
  if (kind === "code") {
    const isFile = /^\.[a-z]\w*$/i.test(extname(from)) && !/[*@:]/.test(from);
    return isFile ? extname(from) === extname(to) : outline(from) === outline(to);
  }
  // Any other word could be "everyone" or "here", so it must be known to be a value.
  const isKnown = ({ input }: Literal) =>
    input?.enum?.includes(to) || (input?.format === "path" && existsSync(expandPath(to, cwd)) && !NOT_A_NAME.test(to));
  return kind !== "plain" || (whole && sites.every(isKnown));
}

/** The plan for the new values, if each has its plain place and nothing else in the plan could follow from it. */
function substitute(plan: Plan, literals: Literal[], swaps: Swap[], lookup: Lookup, cwd: string) {
  const { description, ...definition } = definitionOf(plan);
  const { request = "" } = plan;
  const written = toJson(definition);
  const added = additions(literals, request);
  for (const swap of swaps) {
    const { kind, from } = swap;
    if (!from || occurrences(from, request, "i") !== 1) return undefined;
    const sites = literals.flatMap((literal) => Array(occurrences(from, literal.text)).fill(literal));
    if (sites.length === 0 || sites.length !== occurrences(from, written, "i")) return undefined;
    const couldFollow = added.some((addition) =>
      kind === "number" ? addition.isNumber && addition.word !== "0" : !isCap(addition) && addition.word !== "0",
    );
    if (couldFollow || !isAlike(swap, sites, cwd)) return undefined;
  }
  const values = new Map(swaps.map(({ from, to }) => [from, to]));
  const pattern = standalone([...values.keys()]);
  return mapLeaves(definition, lookup, (leaf) => {
    const text = String(leaf).replace(pattern, (from) => values.get(from) ?? from);
    return typeof leaf === "string" ? text : parseNumber(text);
  });
}

export interface Recalled {
  definition: PlanDefinition;
  source: Plan;
}

/** A plan that was drafted for this request, or one like it but for its values, and ran well. In doubt, none. */
export function recall(catalog: Catalog, request: string, cwd: string, piped: boolean): Recalled | undefined {
  const { db } = catalog.home;
  const lookup = catalog.get;
  const words = wordsOf(request);
  const alike = requestsOfLength(db, words.length).flatMap((past) => {
    const swaps = swapsBetween(wordsOf(past.request), words);
    return swaps ? { id: past.plan_id, swaps } : [];
  });

  for (const { id, swaps } of alike.sort((a, b) => a.swaps.length - b.swaps.length).slice(0, MOST_TRIED)) {
    if (wasRejected(db, id)) {
      if (swaps.length === 0) return undefined;
      continue;
    }
    const source = hasSucceeded(db, id) ? findPlan(db, id) : undefined;
    if (!source?.request || Boolean(source.piped?.length) !== piped) continue;
    if (Object.entries(source.hashes).some(([used, hash]) => lookup(used)?.hash !== hash)) continue;
    const same = definitionOf(source);
    const literals = literalsOf(same, lookup);
    if (freezesTime(literals, source.request)) continue;
    if (source.cwd !== cwd && freezesFolder(literals, source.request, source.cwd)) continue;
    const definition = swaps.length === 0 ? same : substitute(source, literals, swaps, lookup, cwd);
    if (definition) return { definition, source };
  }
  return undefined;
}

/** Notes which request a plan answers. It can be recalled once it has run well. */
export function remember(db: Database, { id, request = "" }: Plan, sourceId = id): void {
  insertRequest(db, { plan_id: id, source_id: sourceId, words: wordsOf(request).length, request });
}
