// The planner that needs no model. It matches a request against the example phrasings in the capabilities' manifests,
// such as "show the last {limit} commits", and declines unless it can account for every meaningful word.
//
// Start with `planFromPhrases` below. A request passes through these files in turn:
//
//   tokens.ts       splits it into words, and gives synonyms one concept (the vocabulary is in lexicon.ts)
//   shorthands.ts   writes out orders such as "delete a.log in logs"
//   clauses.ts      cuts it at "and", "then" and commas
//   match.ts        tries each capability's phrasings (phrasings.ts) on a clause, and keeps the best reading
//   slots.ts        fills a phrasing's slots with the values that values.ts finds, or with another step's output (links.ts)
//   build-call.ts   makes a call of a match, unless misleads.ts or names.ts finds that it is not what was asked
//   assemble.ts     makes a plan of the calls, or decline.ts says why there is none
//
// Before that, by-name.ts looks for the name of a saved plan. After it, chores/ tries the request as a selection of
// files with an action, and missing-value.ts asks for a value if just one is lacking.
//
// reading.ts has the types that they share, and says what an anchor, a modifier, a cue and a draft are.

import type { Catalog } from "../../catalog/catalog.ts";
import type { Schema } from "../../core/schema.ts";
import type { Capability } from "../../plan/capability.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import { Guard } from "../../policy/guard.ts";
import { candidates } from "../../search/index.ts";
import { listBundled } from "../../store/bundled.ts";
import { WorkingFolder } from "../folder.ts";
import { type Planner, withPipedData } from "../planner.ts";
import { shapeOf } from "../shapes.ts";
import { assemble } from "./assemble.ts";
import { doubtOfAuthor } from "./authors.ts";
import { callByName } from "./by-name.ts";
import { type RequestPart, readRequest } from "./clauses.ts";
import { doubtOfCount } from "./counted-files.ts";
import { decline, diagnose } from "./decline.ts";
import { CASE_QUESTION, fileInOtherCase } from "./letter-case.ts";
import { DESCRIBING } from "./lexicon.ts";
import { askFor, splitAnswer } from "./missing-value.ts";
import { unquotedName } from "./names.ts";
import { type Grammar, grammarOf } from "./phrasings.ts";
import { type Miss, type ParseContext, type Piped, takesPipe } from "./reading.ts";
import { respell } from "./spelling.ts";
import { periodReader } from "./time.ts";
import { type Token, tokenize } from "./tokens.ts";

export interface PhraseOptions {
  cwd: string;
  now: Date | number;
  /** The type of piped data, which the plan then takes as its input `stdin`. */
  piped?: Schema;
  /** Whether the one who asks may see a path. */
  allows?: (path: string) => boolean;
}

const MAX_TOKENS = 120;
const MAX_TRIES = 20_000;
const CANDIDATES = 20;
const PIPED_TEXT_HINT = ". What was piped is text; for rows, pipe from `behest data read --path FILE`";

const changesSomething = (parts: RequestPart[]): boolean =>
  parts.some(({ reading }) => reading.capability.effect !== "read");

/** A saved plan was worked out for its own values, which are its defaults. It may not be as careful with others. */
function destroysWithNewValues({ reading: { capability, args } }: RequestPart): boolean {
  const isNew = ([name, value]: [string, unknown]) => (capability.inputs[name]?.default ?? value) !== value;
  return capability.steps !== undefined && capability.effect === "destructive" && Object.entries(args).some(isNew);
}

/** A loose match never feeds a change, so a request that turns out to make one is read again with exact names. */
function readSafely(parsing: ParseContext, tokens: Token[], piped?: Piped): RequestPart[] | undefined {
  const parts = readRequest(parsing, tokens, piped);
  if (!parts || !changesSomething(parts)) return parts;
  const readExactly = (grammars: Grammar[]) =>
    readRequest({ ...parsing, grammars, isExact: true, readings: [] }, tokens, piped);
  const exact = readExactly(parsing.grammars);
  if (!exact?.some(destroysWithNewValues)) return exact;
  return readExactly(parsing.grammars.filter(({ capability }) => !capability.steps)) ?? exact;
}

/** A guess at a mistyped word is good enough to look at something, and never to change it. */
function readRespelt(parsing: ParseContext, tokens?: Token[], piped?: Piped): RequestPart[] | undefined {
  const parts = tokens && readRequest({ ...parsing, readings: [], onMiss() {} }, tokens, piped);
  return parts && !changesSomething(parts) ? parts : undefined;
}

/** The request as it would be with one more value. That is the answer, if the question has been put already. */
function readWithGap(parsing: ParseContext, tokens: Token[], piped?: Piped): RequestPart[] | undefined {
  const parts = readSafely({ ...parsing, mayLackValue: true, readings: [], onMiss() {} }, tokens, piped);
  return parts && parts.filter(({ reading }) => reading.missing).length <= 1 ? parts : undefined;
}

function readByName(parsing: ParseContext, catalog: Catalog, request: string, piped?: Piped) {
  const call = callByName(catalog, request);
  return call && readWithGap({ ...parsing, grammars: [call.grammar] }, call.tokens, piped);
}

/** Plans a request from the capabilities' own phrasings. It accounts for every meaningful word, or declines. */
export async function planFromPhrases(catalog: Catalog, text: string, given: PhraseOptions): Promise<PlanDefinition> {
  const { request, answer } = splitAnswer(text);
  const tokens = tokenize(request.replace(DESCRIBING, "$1"));
  if (tokens.length > MAX_TOKENS) throw decline(`it reads at most ${MAX_TOKENS} words`, [], []);
  const folder = new WorkingFolder(given.cwd, catalog.home.inherited, given.allows);
  const name = unquotedName(request, folder);
  if (name) throw decline(`the name "${name}" needs quotes, as it has a space`, [name], []);
  const hits = await candidates(catalog, request, CANDIDATES);
  // The bundled capabilities are always tried: "sort users.csv" needs a step that reads the file, though no word says so.
  const bundled = listBundled(catalog.home.db).flatMap((id) => catalog.get(id) ?? []);
  const needsModel = (capability?: Capability): boolean =>
    Boolean(capability?.uses_model || capability?.steps?.some(({ use }) => catalog.get(use ?? "")?.uses_model));
  const usable = [...new Set([...hits, ...bundled])].filter(
    (capability) => !needsModel(capability) && catalog.isAvailable(capability),
  );

  const now = new Date(given.now);
  let tries = 0;
  const misses: Miss[] = [];
  const parsing: ParseContext = {
    grammars: usable.map(grammarOf),
    folder,
    now,
    readPeriod: await periodReader(request, now),
    isExact: false,
    answer,
    readings: [],
    countTry() {
      if (++tries > MAX_TRIES) throw decline("this request can be read in too many ways", [], hits);
    },
    onMiss: (miss) => misses.push(miss),
  };
  const piped = given.piped && { schema: given.piped };
  // "Could you delete build.log?" is an order, but "delete build.log?" may be a question.
  const isQuestion = request.trim().endsWith("?") && !tokens.some(({ concept }) => concept === "please");
  let parts = readByName(parsing, catalog, request, piped) ?? readSafely(parsing, tokens, piped);
  const otherCase = parts && fileInOtherCase(parts, folder);
  if ((!parts || otherCase) && !piped) {
    const chore = (await import("./chores/index.ts")).planChore(parsing, request, isQuestion);
    if (chore) return chore;
  }
  if (otherCase) throw decline(`for ${otherCase} it cannot tell ${CASE_QUESTION}`, [], []);
  parts ??= readRespelt(parsing, respell(tokens, usable), piped) ?? readWithGap(parsing, tokens, piped);
  if (!parts?.length) {
    const { reason, unplaced, closest } = diagnose(tokens, misses);
    const wantsRows = closest.some(({ inputs }) => Object.values(inputs).some(({ type }) => type === "array"));
    const note = wantsRows && piped?.schema.type === "string" ? PIPED_TEXT_HINT : "";
    throw decline(reason + note, unplaced, [...closest, ...hits]);
  }
  if (piped && !parts.some(({ reading }) => takesPipe(reading))) {
    throw decline("nothing in the request uses the piped data", [], hits);
  }
  if (isQuestion && changesSomething(parts)) throw decline("a question makes no change", [], hits);
  const readings = parts.map(({ reading }) => reading);
  const doubt = doubtOfAuthor(readings, folder) ?? doubtOfCount(readings, folder);
  if (doubt) throw decline(doubt, [], []);
  for (const reading of readings) if (reading.missing) throw askFor(reading.capability, reading.missing);
  return assemble(parts, piped);
}

export const planByPhrases: Planner = async ({ requester, text, stdin }) => {
  const guard = new Guard(requester);
  const definition = await planFromPhrases(requester.catalog, text, {
    cwd: requester.cwd,
    now: new Date(),
    piped: stdin === undefined ? undefined : (shapeOf([stdin]) ?? {}),
    allows: (path) => guard.allows(path),
  });
  return { ...withPipedData(definition, stdin), provenance: { planner: "phrase", request: text } };
};
