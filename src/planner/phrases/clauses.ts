import { COSTS } from "./costs.ts";
import { fileTypeOf, isAppending, isDataFile, targetOf } from "./file-types.ts";
import { inputsOfKind } from "./inputs.ts";
import { PREPOSITIONS, WISHING, WONDERING } from "./lexicon.ts";
import { readClause } from "./match.ts";
import { drawsOn, outputOf, type ParseContext, type Piped, type Reading, wholeFileOf } from "./reading.ts";
import { quotedToken, type Token, toToken } from "./tokens.ts";

export interface RequestPart {
  reading: Reading;
  tokens: Token[];
  /** "Then" puts it after all that came before. */
  waits: boolean;
  /** It is one of several answers side by side, so that "it" or "them" could mean any. */
  hasSibling: boolean;
}

const MAX_CLAUSE_TOKENS = 40;

const isSeparator = (token?: Token): boolean => /^(,|and|next)$/.test(token?.concept ?? "");
const isCourtesy = (token?: Token): boolean =>
  token?.concept === "please" && !WONDERING.test(token.lower) && !WISHING.test(token.lower);
const costOf = (parts: RequestPart[]): number =>
  parts.reduce((sum, { reading }) => sum + reading.cost + COSTS.clause, 0);

/** A clause with no verb borrows the last one's, which is only safe when both just look and share no words. */
function canFollow(reading: Reading, before: Reading): boolean {
  if (reading.hasVerb) return true;
  const isShared = Object.keys(reading.args).some(
    (name) => name !== "limit" && name in before.capability.inputs && !(name in before.args),
  );
  return (
    before.capability.effect === "read" && Object.keys({ ...before.links, ...reading.links }).length === 0 && !isShared
  );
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
  if (!verb || to < 0 || !isList || named.length > 1 || folder.kindOf(named[0]?.text ?? "?") !== "folder")
    return tokens;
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

/** The cheapest way to cut a request into clauses that can all be read. */
export function readRequest(parsing: ParseContext, request: Token[], piped?: Piped): RequestPart[] | undefined {
  const isOrdered = request[0]?.lower === "first" && request.some(({ concept }) => concept === "next");
  const tokens = spreadSources(parsing, isOrdered ? request.slice(1) : request);
  const known = new Map<string, RequestPart[] | undefined>();

  function read(clause: Token[], last?: RequestPart): Pick<RequestPart, "reading" | "tokens"> | undefined {
    const previous = last?.hasSibling ? undefined : (last?.reading ?? piped);
    const reading = readClause({ parsing, tokens: clause, previous });
    const asCopy = reading && copyClause(reading, clause);
    if (asCopy) {
      const copy = readClause({ parsing, tokens: asCopy });
      return (
        copy && {
          reading: { ...copy, endsInValue: false, replaces: Object.values(reading.links)[0]?.from },
          tokens: clause,
        }
      );
    }
    if (reading && (!last || canFollow(reading, last.reading))) return { reading, tokens: clause };
    // After a list of orders, "refund them" is "refund the orders".
    const pronoun = clause.findIndex(({ concept }) => concept === "it");
    for (const noun of last && pronoun > 0 ? last.reading.capability.id.split(".").slice(1, -1) : []) {
      const named = readClause({ parsing, tokens: clause.toSpliced(pronoun, 0, toToken(noun)), previous });
      if (named) return { reading: named, tokens: clause };
    }
    if (clause.length !== 1 || !last?.reading.endsInValue) return undefined;
    const { capability, args, links } = last.reading;
    // "Sort it by age and name" is one sort.
    if (Object.keys(links).length > 0) return undefined;
    // "Move a.txt to docs and backup" cannot be done twice, and "zip a.txt and b.txt" may ask for one archive.
    const places = Math.max(Object.keys(args).length, inputsOfKind(capability, "path").length);
    if (capability.effect !== "read" && places > 1) return undefined;
    // "Delete a.txt and b.txt" says the same again of another value.
    const again = [...last.tokens.slice(0, -1), ...clause];
    const repeated = readClause({ parsing, tokens: again });
    const shape = ({ capability, args }: Reading) => [capability.effect, ...Object.keys(args).sort()].join();
    return repeated?.endsInValue && shape(repeated) === shape(last.reading)
      ? { reading: repeated, tokens: again }
      : undefined;
  }

  function from(start: number, last?: RequestPart): RequestPart[] | undefined {
    let at = start;
    while (isSeparator(tokens[at]) || isCourtesy(tokens[at])) at++;
    if (at === tokens.length) return [];
    // "…, by Ann" goes on with the clause before it.
    if (last && PREPOSITIONS.has(tokens[at]?.concept ?? "")) return undefined;
    const key = `${at} ${last?.tokens.length}`;
    if (known.has(key)) return known.get(key);
    const waits = tokens.slice(start, at).some(({ concept }) => concept === "next");
    let best: RequestPart[] | undefined;
    for (let end = at + 1; end <= Math.min(tokens.length, at + MAX_CLAUSE_TOKENS); end++) {
      if (end < tokens.length && (!isSeparator(tokens[end]) || isSeparator(tokens[end - 1]))) continue;
      const found = read(tokens.slice(at, end), last);
      const part = found && { ...found, waits, hasSibling: areSiblings(last?.reading, found.reading, waits) };
      const rest = part && from(end, part);
      if (rest && (!best || costOf([part, ...rest]) < costOf(best))) best = [part, ...rest];
    }
    known.set(key, best);
    return best;
  }
  const parts = from(0);
  return parts?.filter((part) => !parts.some(({ reading }) => reading.replaces === part.reading));
}
