import { existsSync } from "node:fs";
import { extname } from "node:path";
import type { Catalog } from "../catalog/catalog.ts";
import { parseNumber, toJson } from "../expression/value.ts";
import { expandPath } from "../home/files.ts";
import type { Lookup } from "../plan/capability.ts";
import { type Actor, definitionOf, type Plan, type PlanDefinition } from "../plan/plan.ts";
import type { Database } from "../store/database.ts";
import { hasSucceeded } from "../store/jobs.ts";
import { insertRequest, requestsOfLength, wasRejected } from "../store/planner.ts";
import { findPlan } from "../store/plans.ts";
import { additions, CALENDAR_NAME, freezesFolder, freezesTime, isArrangement, isCap, termsOf } from "./grounding.ts";
import { type Literal, literalsOf, mapLeaves, occurrences, renameSteps, standalone } from "./literals.ts";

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

/** After these, any word is a value. */
const NAMING = /\b(called|named|titled|the word) $/i;
/** Arguments that take text as it is, so that no mark in it needs escaping. */
const PROSE = /^(message|content|text|title|subject|description|comment|note)$/;

function kindOf(text: string, before: string): Word["kind"] {
  if (/^(0|[1-9]\d*)(\.\d+)?$/.test(text)) return "number";
  if (/[\d/.@*_]/.test(text)) return "code";
  const isName = /^\p{Lu}/u.test(text) || NAMING.test(before);
  return isName && !NOT_A_NAME.test(text) && !CALENDAR_NAME.test(text) ? "name" : "plain";
}

function wordsOf(request: string): Word[] {
  const text = request.trim().replace(/(?<=[\p{L}\p{N}"'”])[.?]$/u, "");
  const pieces = text.matchAll(/(?:"([^"]*)"|'([^']*)'|“([^”]*)”|`([^`]*)`)(?![^\s,;])|\S+?(?=[,;]?(?:\s|$))/g);
  return Array.from(pieces, (piece, at): Word => {
    const [whole, ...insides] = piece;
    const quoted = insides.find((inside) => inside !== undefined);
    if (quoted !== undefined) return { text: quoted, kind: "quoted" };
    const word = at === 0 && /^\p{Lu}\p{Ll}+$/u.test(whole) ? whole.toLowerCase() : whole;
    return { text: word, kind: kindOf(word, text.slice(Math.max(0, piece.index - 12), piece.index)) };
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
  const isProse = whole && sites.every((site) => site.kind === "value" && PROSE.test(site.name ?? ""));
  if (kind === "quoted" && isProse) return to !== "" && !/[\\$]/.test(from + to);
  // A mark that the old value lacked might have been escaped or encoded.
  const marks = to.match(whole ? /[^\p{L}\p{N} ,/_-]/gu : /[^\w-]/g) ?? [];
  if (!to || /["'`\\$]/.test(from + to) || marks.some((mark) => !from.includes(mark))) return false;
  // Models write 0 and 1 for reasons of their own, such as an index, and `slice(-0)` is not "the last 0".
  if (kind === "number") return Number(from) > 1 && Number(to) > 0 && from.includes(".") >= to.includes(".");
  if (kind === "code") {
    const isFile = /^\.[a-z]\w*$/i.test(extname(from)) && !/[*@:]/.test(from);
    return isFile ? extname(from) === extname(to) : outline(from) === outline(to);
  }
  // Any other word could be "everyone" or "here", so it must be known to be a value.
  const isKnown = ({ input }: Literal) =>
    input?.enum?.includes(to) || (input?.format === "path" && existsSync(expandPath(to, cwd)) && !NOT_A_NAME.test(to));
  return kind !== "plain" || (whole && sites.every(isKnown));
}

/** Whether the plan holds something that the model may have worked out from this value. */
function couldFollow({ kind, from, to }: Swap, literals: Literal[], request: string): boolean {
  const rest = literals
    .filter(({ text }) => !occurrences(text, request.replace(standalone([from]), " ")))
    .map((literal) => ({ ...literal, text: literal.text.replace(standalone([from]), "") }));
  // The "sales" of sales.csv may live on in sales.json.
  const lost = termsOf(from).filter((term) => !termsOf(to).includes(term));
  if (rest.some(({ text }) => termsOf(text).some((term) => lost.includes(term)))) return true;
  const isFree = kind === "plain" ? isCap : isArrangement;
  return additions(rest, request).some(
    (addition) => addition.word !== "0" && (kind === "number" ? addition.isNumber : !isFree(addition)),
  );
}

/** The plan for the new values, if each has its plain place and nothing else in the plan could follow from it. */
function substitute(plan: Plan, literals: Literal[], swaps: Swap[], lookup: Lookup, cwd: string) {
  // Models name steps after values, as in `ann_commits`.
  const inId = (text: string) => text.toLowerCase().replace(/\W+/g, "_");
  const idSwaps = swaps.map((swap) => ({ ...swap, from: inId(swap.from), to: inId(swap.to) }));
  const { description, ...definition } = renameSteps(definitionOf(plan), lookup, (id) => swapped(id, idSwaps));
  const { request = "" } = plan;
  const written = toJson(definition);
  for (const swap of swaps) {
    const { kind, from, to } = swap;
    // A value that is given twice must change in both places, and in the same way.
    const times = swaps.filter((other) => other.from === from && other.to === to).length;
    if (!from || occurrences(from, request, "i") !== times) return undefined;
    const sites = literals.flatMap((literal) => Array(occurrences(from, literal.text)).fill(literal));
    if (sites.length === 0 || sites.length !== occurrences(from, written, "i")) return undefined;
    if (kind === "number" && sites.length !== times) return undefined;
    if (couldFollow(swap, literals, request) || !isAlike(swap, sites, cwd)) return undefined;
  }
  return mapLeaves(definition, lookup, (leaf) =>
    typeof leaf === "string" ? swapped(leaf, swaps) : parseNumber(swapped(String(leaf), swaps)),
  );
}

function swapped(text: string, swaps: Swap[]): string {
  const values = new Map(swaps.map(({ from, to }) => [from, to]));
  return values.size > 0 ? text.replace(standalone([...values.keys()]), (from) => values.get(from) ?? from) : text;
}

/** Spacing, a capital and a closing mark do count in what the plan took from the request letter for letter. */
const copiesHold = (literals: Literal[], swaps: Swap[], before: string, now: string): boolean =>
  literals.every(
    ({ text, kind, input }) =>
      kind !== "value" || input?.enum || !occurrences(text, before) || now.includes(swapped(text, swaps)),
  );

interface Asker {
  cwd: string;
  actor: Actor;
  piped: boolean;
}

export interface Recalled {
  definition: PlanDefinition;
  source: Plan;
}

/** A plan that was drafted for this request, or one like it but for its values, and ran well. In doubt, none. */
export function recall(catalog: Catalog, request: string, { cwd, actor, piped }: Asker): Recalled | undefined {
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
    // An agent's values or piped data may have steered the model, so others get its plan only for the very same words.
    const isForeign = source.actor.agent && !(actor.agent && actor.name === source.actor.name);
    if (isForeign && (piped || swaps.length > 0)) continue;
    if (Object.entries(source.hashes).some(([used, hash]) => lookup(used)?.hash !== hash)) continue;
    const same = definitionOf(source);
    const literals = literalsOf(same, lookup);
    if (freezesTime(literals, source.request) || !copiesHold(literals, swaps, source.request, request)) continue;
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
