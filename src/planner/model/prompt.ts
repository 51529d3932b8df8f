import type { Catalog } from "../../catalog/catalog.ts";
import type { Schema } from "../../core/schema.ts";
import { toJson } from "../../core/value.ts";
import { packageFile, readText } from "../../home/files.ts";
import type { Message } from "../../model/chat.ts";
import { contextSize } from "../../model/dialect.ts";
import { modelEndpoint } from "../../model/endpoint.ts";
import { type Capability, namespaceOf } from "../../plan/capability.ts";
import { outputOf } from "../../plan/check.ts";
import { candidates } from "../../search/index.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { wasCalled } from "../../store/requests.ts";
import { localDay } from "../relative-time.ts";
import { learnedOutput, type PastResult } from "./learned-output.ts";
import { type Offer, replySchema } from "./reply-schema.ts";
import { type Candidate, clip, DETAILS, type Detail, shownInputs, signature } from "./signature.ts";

/** What a plan is wanted for. */
export interface PromptRequest {
  request: string;
  cwd: string;
  /** What else the model must know: the plan to revise, the job that failed, the shape of piped data. */
  background?: string[];
  /** The words to search by, when there is more to go on than the request. */
  about?: string;
  /** Capabilities to offer whatever the search finds. */
  pinned?: string[];
  /** The model's own words, for its one more search. */
  search?: string;
  /** Knows the secrets of the earlier plan or job in `background`. */
  secrets?: Secrets;
  /** Gives a capability's recent results, to learn its output's shape from. */
  pastResults?: (id: string) => Promise<PastResult[]>;
}

export interface Prompt {
  messages: Message[];
  candidates: string[];
  /** The schema that fits beside these further messages. */
  schemaFor(repair: Message[]): Schema;
}

/** With the few other fields, this keeps a request's whole body under 16 KB. */
const BODY_BYTES = 15_500;
const MESSAGE_BYTES = 10_000;
const NAMESPACE_BYTES = 600;
/** A long request may eat into the room for capabilities, but not this much. */
const LEAST_ROOM = 800;
const MOST_CANDIDATES = 24;
/** This many of the best candidates are described more fully, even if that leaves no room for the last ones. */
const FAVOURITES = 3;
/** The prompt's bytes for each token of a small context. It is low, to leave room for the reply and a repair. */
const BYTES_PER_TOKEN = 2.25;

/** A request that names a file seldom says "read", so no search finds these. */
const READERS = ["fs.read", "data.read"];
const FILE_NAME = /\w\.(txt|md|log|csv|tsv|jsonl?|ya?ml)\b/i;

const bytesOf = (value: unknown): number => Buffer.byteLength(toJson(value));

export const fitsBody = ({ messages, schemaFor }: Prompt, repair: Message[]): boolean =>
  bytesOf([messages, repair, schemaFor(repair)]) <= BODY_BYTES;

/** A prompt from `prompts/`, with each `{name}` filled in. */
export const promptText = (name: string, values: Record<string, string> = {}): string =>
  readText(packageFile("prompts", `${name}.md`))
    .trim()
    .replace(/\{(\w+)\}/g, (slot, key) => values[key] ?? slot);

function namespaceLine(catalog: Catalog, bytes: number, offered: Capability[]): string {
  const all = catalog.namespaces();
  const line = (items: string[]) => `Namespaces: ${items.join(", ")}`;
  const described = line(
    all.map(({ name, description }) => (description ? `${name} (${clip(description, 40)})` : name)),
  );
  const plain = line(all.map(({ name }) => name));
  const whole = [described, plain].find((text) => bytesOf(text) <= bytes);
  if (whole) return whole;
  const largest = all.toSorted((a, b) => b.count - a.count).map(({ name }) => name);
  const names = [...new Set([...offered.map(({ id }) => namespaceOf(id)), ...largest])];
  return `${clip(line(names), bytes - 20)} (${all.length} in all)`;
}

function situation(cwd: string): string {
  const now = new Date();
  const weekday = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"][now.getDay()];
  const system = ({ darwin: "macOS", win32: "Windows", linux: "Linux" } as Record<string, string>)[process.platform];
  return `Today is ${weekday} ${localDay(now)}. OS: ${system ?? process.platform}. Working folder: ${clip(cwd, 300)} (write paths relative to it).`;
}

async function find(
  catalog: Catalog,
  { request, about = request, pinned = [], search }: PromptRequest,
): Promise<Capability[]> {
  const first = await candidates(catalog, about, MOST_CANDIDATES);
  const second = search ? await candidates(catalog, search, MOST_CANDIDATES / 2) : [];
  const mixed = Array.from({ length: MOST_CANDIDATES }, (_, at) => [second[at] ?? [], first[at] ?? []].flat()).flat();
  const named = (ids: string[]) => ids.flatMap((id) => catalog.get(id) ?? []).filter(({ hidden }) => !hidden);
  const all = [...named(pinned), ...mixed, ...named(FILE_NAME.test(about) ? READERS : [])];
  return [...new Map(all.map((capability) => [capability.id, capability])).values()];
}

async function describe(
  catalog: Catalog,
  capability: Capability,
  rank: number,
  { pastResults, cwd }: PromptRequest,
): Promise<Candidate> {
  // Finding a named plan's output type means checking all of it, so that is done only for the best candidates.
  const declared = rank < FAVOURITES * 2 ? outputOf(capability, catalog.get) : capability.output;
  const isKnown = declared && Object.keys(declared).length > 0;
  if (isKnown || !wasCalled(catalog.home.db, capability.id)) return { capability, output: declared };
  const results = (await pastResults?.(capability.id)) ?? [];
  return { capability, output: learnedOutput(capability, results, cwd), learned: true };
}

/** As many candidates as fit, best first, and then as much about each as fits. */
function fit(found: Candidate[], request: string, room: number) {
  const chosen = new Map<Candidate, { detail: Detail; text: string }>();
  let left = room;
  const show = (candidate: Candidate, detail: Detail) => {
    const text = signature(candidate, request, detail);
    const known = chosen.get(candidate);
    const cost = bytesOf(text) - (known ? bytesOf(known.text) : 0);
    if (cost > left) return;
    left -= cost;
    chosen.set(candidate, { detail, text });
  };
  const [brief, fuller, fullest] = DETAILS as [Detail, Detail, Detail];
  for (const candidate of found.slice(0, FAVOURITES * 2)) show(candidate, brief);
  for (const candidate of [...chosen.keys()].slice(0, FAVOURITES)) show(candidate, fuller);
  for (const candidate of found.slice(FAVOURITES * 2)) show(candidate, brief);
  for (const detail of [fuller, fullest]) for (const candidate of chosen.keys()) show(candidate, detail);
  return Array.from(chosen, ([{ capability }, { detail, text }]) => ({
    capability,
    text,
    inputs: shownInputs(capability, request, detail.options),
  }));
}

/** The prompt, with room left for `repair`. Its fixed parts come first, so that a provider can cache them. */
export async function buildPrompt(
  catalog: Catalog,
  brief: PromptRequest,
  shrink = 1,
  repair: Message[] = [],
): Promise<Prompt> {
  const { home } = catalog;
  const endpoint = modelEndpoint(home);
  const context = (endpoint && contextSize(home, endpoint)) ?? Number.POSITIVE_INFINITY;
  const budget = Math.min(MESSAGE_BYTES, context * BYTES_PER_TOKEN) * shrink;
  const found = await find(catalog, brief);

  const system = promptText("plan");
  const head = `${namespaceLine(catalog, (NAMESPACE_BYTES * budget) / MESSAGE_BYTES, found)}\n${situation(brief.cwd)}`;
  const searched = brief.search ? [`You have searched for "${clip(brief.search, 200)}", and cannot search again.`] : [];
  const tail = [...searched, ...(brief.background ?? []), `Request: ${brief.request}`];
  const room = Math.max(LEAST_ROOM, budget - bytesOf([system, head, ...tail].join("\n\n")));
  const described = await Promise.all(found.map((capability, rank) => describe(catalog, capability, rank, brief)));
  const secrets = brief.secrets ?? new Secrets(home);

  for (let share = 1; ; share *= 0.8) {
    const offers = fit(described, brief.about ?? brief.request, room * share);
    const listed = `Capabilities:\n${offers.map(({ text }) => text).join("\n") || "None matched the request."}`;
    const messages: Message[] = [
      { role: "system", content: system },
      { role: "user", content: secrets.mask([head, listed, ...tail].join("\n\n")) as string },
    ];
    const schemaFor = (further: Message[]) => {
      // The capabilities that a repair names come first, so that each gets a step of its own in the schema.
      const about = further.map(({ content }) => content).join();
      const isNamed = ({ capability: { id } }: Offer) =>
        Number(about.includes(`"${id}"`) || about.includes(`\`${id}\``));
      const ranked = offers.toSorted((a, b) => isNamed(b) - isNamed(a));
      return replySchema(ranked, !brief.search, BODY_BYTES - bytesOf([messages, further, []]));
    };
    const prompt = { messages, schemaFor, candidates: offers.map(({ capability }) => capability.id) };
    if (fitsBody(prompt, repair) || room * share <= LEAST_ROOM) return prompt;
  }
}

/** The ids that reach the prompt for a request. */
export async function promptedCapabilities(catalog: Catalog, request: string): Promise<string[]> {
  return (await buildPrompt(catalog, { request, cwd: process.cwd() })).candidates;
}
