// Puts the prompt together, within the bytes that a request and the model's context allow. Its fixed part comes first,
// so that a provider can cache it.

import type { Catalog } from "../../catalog/catalog.ts";
import type { Schema } from "../../core/schema.ts";
import type { Value } from "../../core/value.ts";
import { packageFile, readText } from "../../home/files.ts";
import type { Message } from "../../model/chat.ts";
import { contextSize } from "../../model/dialect.ts";
import { modelEndpoint } from "../../model/endpoint.ts";
import { SYSTEM_NAME } from "../../platform/index.ts";
import { termsOf } from "../../search/terms.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { localDay } from "../relative-time.ts";
import { type Found, findCandidates, generalCandidates } from "./candidates.ts";
import { chooseOffers, Signatures } from "./offers.ts";
import { type Offer, replySchema } from "./reply-schema.ts";
import { BRIEF, bytesOf, clip, type Detail, FULLER } from "./signature.ts";
import type { PromptRequest } from "./task.ts";

export interface Prompt {
  messages: Message[];
  /** The capabilities whose signatures it has. */
  candidates: string[];
  /** Those that it only names. */
  named: string[];
  /** The schema that fits beside these further messages. */
  schemaFor(repair: Message[]): Schema;
  /** Writes a reply in the usual form, if this prompt asks for another. */
  asPlan?(reply: Value): Value;
}

/** With the few other fields, this keeps a request's whole body under 32 KB. */
const BODY_BYTES = 31_600;
const MESSAGE_BYTES = 27_000;
/** Below this, the instructions leave out their details, and the general capabilities are brief. */
const ROOMY_BYTES = 14_000;
const SHARE_FOR_NAMESPACES = 0.04;
/** The most of the free room that goes to files. What they do not need goes to capabilities. */
const SHARE_FOR_FILES = 0.45;
/** A long request may eat into the room for capabilities, but not this much. */
const LEAST_ROOM = 800;
/** The prompt's bytes for each token of a small context. It is low, to leave room for the reply and a repair. */
const BYTES_PER_TOKEN = 2.25;

const GENERAL_DETAIL: Record<"roomy" | "tight", Detail> = {
  roomy: { ...FULLER, options: 20, output: 200 },
  tight: { ...BRIEF, options: 2, description: 60, type: 0, output: 0 },
};

export const fitsBody = ({ messages, schemaFor }: Prompt, repair: Message[]): boolean =>
  bytesOf([messages, repair, schemaFor(repair)]) <= BODY_BYTES;

/** A prompt from `prompts/`, with each `{name}` filled in. */
export const promptText = (name: string, values: Record<string, string> = {}): string =>
  readText(packageFile("prompts", `${name}.md`))
    .trim()
    .replace(/\{(\w+)\}/g, (slot, key) => values[key] ?? slot);

function namespaceLine(catalog: Catalog, bytes: number, first: string[]): string {
  const all = catalog.namespaces();
  const line = (items: string[]) => `Namespaces: ${items.join(", ")}`;
  const described = line(
    all.map(({ name, description }) => (description ? `${name} (${clip(description, 40)})` : name)),
  );
  const plain = line(all.map(({ name }) => name));
  const whole = [described, plain].find((text) => bytesOf(text) <= bytes);
  if (whole) return whole;
  const largest = all.toSorted((a, b) => b.count - a.count).map(({ name }) => name);
  const names = [...new Set([...first, ...largest])];
  return `${clip(line(names), bytes - 20)} (${all.length} in all)`;
}

export function situation(cwd: string): string {
  const now = new Date();
  const weekday = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"][now.getDay()];
  return `Today is ${weekday} ${localDay(now)}. OS: ${SYSTEM_NAME}. Working folder: ${clip(cwd, 300)} (write paths relative to it).`;
}

/** The system message, which is the same for every request. */
function fixedPart(catalog: Catalog, isRoomy: boolean) {
  const general = new Signatures(new Set(), Number.POSITIVE_INFINITY);
  general.show(generalCandidates(catalog), GENERAL_DETAIL[isRoomy ? "roomy" : "tight"]);
  const parts = [
    promptText("plan"),
    isRoomy && promptText("plan-details"),
    general.text && `Capabilities for any request:\n${general.text}`,
  ];
  return { system: parts.filter(Boolean).join("\n\n"), general };
}

/** What follows the capabilities. */
function closingParts({ request, background = [], searches = [], isLastRound }: PromptRequest): string[] {
  return [
    ...searches.map((words) => `You have searched for "${clip(words, 200)}".`),
    ...background,
    ...(isLastRound ? ["You cannot inspect, search, look or have samples again."] : []),
    `Request: ${request}`,
  ];
}

/** The prompt, at this share of its usual size, with room left for `repair`. */
export async function buildPrompt(
  catalog: Catalog,
  request: PromptRequest,
  shrink = 1,
  repair: Message[] = [],
): Promise<Prompt> {
  const { home } = catalog;
  const endpoint = modelEndpoint(home);
  const context = (endpoint ? contextSize(home, endpoint) : home.config.model?.context) ?? Number.POSITIVE_INFINITY;
  const budget = Math.min(MESSAGE_BYTES * shrink, context * BYTES_PER_TOKEN);
  const isRoomy = budget >= ROOMY_BYTES;
  const { system, general } = fixedPart(catalog, isRoomy);
  const found = await findCandidates(catalog, request);

  const namespaces = namespaceLine(catalog, budget * SHARE_FOR_NAMESPACES, [...found.namespaces.keys()]);
  const head = `${namespaces}\n${situation(request.cwd)}`;
  const tail = closingParts(request);
  const terms = new Set(termsOf(request.about ?? request.request));
  const isGeneral = (id: string) => isRoomy && general.has(id);
  const secrets = request.secrets ?? new Secrets(home);

  for (let room = budget - bytesOf([system, head, ...tail].join("\n\n")); ; room *= 0.8) {
    const files = request.look?.describe(Math.max(LEAST_ROOM, room) * SHARE_FOR_FILES, terms) ?? [];
    const left = Math.max(LEAST_ROOM, room - bytesOf(files));
    const chosen = chooseOffers(catalog, found, { terms, room: left, isGeneral });
    const user = [head, `Capabilities for this request:\n${chosen.text}`, ...files, ...tail].join("\n\n");
    const messages: Message[] = [
      { role: "system", content: system },
      { role: "user", content: secrets.mask(user) as string },
    ];
    const offers = inOrderOfUse([...chosen.offers, ...general.offers], found);
    const schemaFor = (further: Message[]) => {
      // The capabilities that a repair names come first, so that each gets a step of its own in the schema.
      const about = further.map(({ content }) => content).join();
      const isNamed = ({ capability: { id } }: Offer) =>
        Number(about.includes(`"${id}"`) || about.includes(`\`${id}\``));
      const ranked = offers.toSorted((a, b) => isNamed(b) - isNamed(a));
      return replySchema(ranked, !request.isLastRound, BODY_BYTES - bytesOf([messages, further, []]));
    };
    const prompt = {
      messages,
      schemaFor,
      named: chosen.named,
      candidates: offers.map(({ capability }) => capability.id),
    };
    if (fitsBody(prompt, repair) || room <= LEAST_ROOM) return prompt;
  }
}

/** Each offer once, from the likeliest to be used. */
function inOrderOfUse(offers: Offer[], { inspected, kept, hits }: Found): Offer[] {
  const byId = new Map(offers.toReversed().map((offer) => [offer.capability.id, offer]));
  const ids = new Set([...inspected, ...hits, ...kept, ...offers].map(({ capability }) => capability.id));
  return [...ids].flatMap((id) => byId.get(id) ?? []);
}
