// Cuts a request into clauses at "and", "then" and commas, in the way that lets all of them be read at the lowest cost.

import { COSTS } from "./costs.ts";
import { fileTypeOf, isAppending, isDataFile, targetOf } from "./file-types.ts";
import { inputsOfKind } from "./inputs.ts";
import { PREPOSITIONS, WISHING, WONDERING } from "./lexicon.ts";
import { readClause } from "./match.ts";
import { drawsOn, outputOf, type ParseContext, type Piped, type Reading, wholeFileOf } from "./reading.ts";
import { expandShorthands } from "./shorthands.ts";
import { isSeparator, quotedToken, type Token, toToken } from "./tokens.ts";

interface ReadClause {
  reading: Reading;
  tokens: Token[];
}

export interface RequestPart extends ReadClause {
  /** "Then" puts it after all that came before. */
  waits: boolean;
  /** It is one of several answers side by side, so that "it" or "them" could mean any. */
  hasSibling: boolean;
}

const MAX_CLAUSE_TOKENS = 40;

const isCourtesy = (token?: Token): boolean =>
  token?.concept === "please" && !WONDERING.test(token.lower) && !WISHING.test(token.lower);
const costOf = (parts: RequestPart[]): number =>
  parts.reduce((sum, { reading }) => sum + reading.cost + COSTS.clause, 0);

/**
 * A clause with no verb borrows the last one's, as in "show the tags and the branches". That is safe only if the last
 * one is a read, and this one has no argument that might be meant for both, as in "commits and tags by Ann".
 */
function canFollow(reading: Reading, before: Reading): boolean {
  if (reading.hasVerb) return true;
  const mayBeShared = (name: string) => name !== "limit" && name in before.capability.inputs && !(name in before.args);
  const hasLinks = Object.keys({ ...before.links, ...reading.links }).length > 0;
  return before.capability.effect === "read" && !hasLinks && !Object.keys(reading.args).some(mayBeShared);
}

function areSiblings(before: Reading | undefined, reading: Reading, waits: boolean): boolean {
  if (before?.capability.effect !== reading.capability.effect) return false;
  if (drawsOn(reading, (source) => source === before)) return false;
  // "Then" moves on to something new, unless it is the same question again: "find *.log, then find *.tmp".
  return !waits || before.capability === reading.capability;
}

/** "Move a.txt and b.txt to docs" is "move a.txt to docs and move b.txt to docs", if docs is a folder. */
function spreadSources({ folder }: ParseContext, tokens: Token[]): Token[] {
  const [verb, ...rest] = tokens.filter((token) => !isCourtesy(token));
  const to = rest.findIndex(({ concept }) => concept === "to");
  const [listed, target] = [rest.slice(0, to), rest.slice(to)];
  const sources = listed.filter((token) => !/^(,|and)$/.test(token.concept));
  const isList =
    sources.length > 1 && sources.length < listed.length && sources.every(({ text }) => folder.kindOf(text));
  const named = target.filter(({ concept }) => !/^(to|the|folder)$/.test(concept));
  const isIntoFolder = to >= 0 && named.length === 1 && folder.kindOf(named[0]?.text ?? "") === "folder";
  if (!verb || !isList || !isIntoFolder) return tokens;
  return sources.flatMap((source) => [toToken("and"), verb, source, ...target]).map((token) => ({ ...token }));
}

/**
 * "Save config.yaml as backup.yaml" is "copy config.yaml to backup.yaml": reading the file and writing it again could
 * change it. Only from one data format to another does saving mean converting.
 */
function copyClause({ capability, args, links }: Reading, clause: Token[]): Token[] | undefined {
  const [link] = Object.values(links);
  const source = link && wholeFileOf(link.from);
  const target = capability.effect === "write" ? targetOf(capability, args) : undefined;
  if (source === undefined || target === undefined || isAppending(clause)) return undefined;
  const isConversion = isDataFile(source) && isDataFile(target) && fileTypeOf(source) !== fileTypeOf(target);
  if (isConversion && !outputOf(link?.from as Reading).type) return undefined;
  const flags = Object.keys(args).filter((name) => args[name] === true);
  return [toToken("copy"), quotedToken(source), toToken("to"), quotedToken(target), ...flags.map(toToken)];
}

/** The reading of a clause as it stands, or as the copy that it amounts to. */
function readAsWritten(parsing: ParseContext, clause: Token[], previous?: Reading | Piped): Reading | undefined {
  const reading = readClause({ parsing, tokens: clause, previous });
  const asCopy = reading && copyClause(reading, clause);
  if (!asCopy) return reading;
  const copy = readClause({ parsing, tokens: asCopy });
  return copy && { ...copy, endsInValue: false, replaces: Object.values(reading.links)[0]?.from };
}

/** After a call of shop.order.list, "refund them" is read as "refund order them", which matches "refund order {id}". */
function readWithNoun(parsing: ParseContext, clause: Token[], last: RequestPart): Reading | undefined {
  const pronoun = clause.findIndex(({ concept }) => concept === "it");
  if (pronoun <= 0 || last.hasSibling) return undefined;
  for (const noun of last.reading.capability.id.split(".").slice(1, -1)) {
    const reading = readClause({
      parsing,
      tokens: clause.toSpliced(pronoun, 0, toToken(noun)),
      previous: last.reading,
    });
    if (reading) return reading;
  }
  return undefined;
}

/** In "delete a.txt and b.txt", the lone value repeats the last clause with that value at its end. */
function readAsRepeat(parsing: ParseContext, clause: Token[], last: RequestPart): ReadClause | undefined {
  const { capability, args, links, endsInValue } = last.reading;
  // "Sort it by age and name" is one sort.
  if (clause.length !== 1 || !endsInValue || Object.keys(links).length > 0) return undefined;
  // "Move a.txt to docs and backup" cannot be done twice, and "zip a.txt and b.txt" may ask for one archive.
  const valueCount = Math.max(Object.keys(args).length, inputsOfKind(capability, "path").length);
  if (capability.effect !== "read" && valueCount > 1) return undefined;

  const tokens = [...last.tokens.slice(0, -1), ...clause];
  const reading = readClause({ parsing, tokens });
  const outline = (call: Reading) => [call.capability.effect, ...Object.keys(call.args).sort()].join();
  return reading?.endsInValue && outline(reading) === outline(last.reading) ? { reading, tokens } : undefined;
}

/** The calls that a request asks for. Nothing, if there is no way to cut it so that every clause can be read. */
export function readRequest(parsing: ParseContext, request: Token[], piped?: Piped): RequestPart[] | undefined {
  const isFirstThen = request[0]?.lower === "first" && request.some(({ concept }) => concept === "next");
  const tokens = expandShorthands(parsing.folder, spreadSources(parsing, isFirstThen ? request.slice(1) : request));
  const known = new Map<string, RequestPart[] | undefined>();

  function readAfter(last: RequestPart | undefined, clause: Token[]): ReadClause | undefined {
    const previous = last?.hasSibling ? undefined : (last?.reading ?? piped);
    const reading = readAsWritten(parsing, clause, previous);
    if (reading && (!last || canFollow(reading, last.reading))) return { reading, tokens: clause };
    if (!last) return undefined;
    const named = readWithNoun(parsing, clause, last);
    return named ? { reading: named, tokens: clause } : readAsRepeat(parsing, clause, last);
  }

  /** The best reading of the tokens from this one on. */
  function readFrom(start: number, last?: RequestPart): RequestPart[] | undefined {
    let at = start;
    while (isSeparator(tokens[at]) || isCourtesy(tokens[at])) at++;
    if (at === tokens.length) return [];
    // A preposition, as in "…, by Ann", continues the clause before it and starts no new one.
    if (last && PREPOSITIONS.has(tokens[at]?.concept ?? "")) return undefined;
    const key = `${at} ${last?.tokens.length}`;
    if (known.has(key)) return known.get(key);

    const waits = tokens.slice(start, at).some(({ concept }) => concept === "next");
    let best: RequestPart[] | undefined;
    for (let end = at + 1; end <= Math.min(tokens.length, at + MAX_CLAUSE_TOKENS); end++) {
      const canEndHere = end === tokens.length || (isSeparator(tokens[end]) && !isSeparator(tokens[end - 1]));
      const found = canEndHere ? readAfter(last, tokens.slice(at, end)) : undefined;
      if (!found) continue;
      const part = { ...found, waits, hasSibling: areSiblings(last?.reading, found.reading, waits) };
      const rest = readFrom(end, part);
      if (rest && (!best || costOf([part, ...rest]) < costOf(best))) best = [part, ...rest];
    }
    known.set(key, best);
    return best;
  }

  const parts = readFrom(0);
  return parts?.filter((part) => !parts.some(({ reading }) => reading.replaces === part.reading));
}
