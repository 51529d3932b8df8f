// Compiles a capability's examples into phrasings, and makes up more from its id, description and inputs.

import type { Schema } from "../../core/schema.ts";
import { type Fields, toText } from "../../core/value.ts";
import { type Capability, namespaceOf } from "../../plan/capability.ts";
import { type Input, isRequired } from "../../plan/inputs.ts";
import { cached, lazy } from "../cached.ts";
import { COSTS } from "./costs.ts";
import { type InputKind, inputKindOf, inputsOfKind, isLimitInput, isPerson } from "./inputs.ts";
import { ASIDES, GLUE, PREPOSITIONS, READ_GLUE } from "./lexicon.ts";
import { standsAlone, type Token, tokenize, toToken, wordsOfName } from "./tokens.ts";

export interface Slot {
  name: string;
  input: Input;
  kind: InputKind;
  /** The preposition just before it. */
  cue?: Token;
  /** The nearest words on each side, but for articles and the cue. */
  left?: Token;
  right?: Token;
  /** Its words announce a value, as "on branch" and "is" do, so that any word may be one. */
  isAnnounced: boolean;
}

/** One way to ask for a capability, or for one of its inputs. */
export interface Phrasing {
  /** A request must have all of these, in any order. */
  words: Token[];
  /** Having these as well only breaks ties. */
  glue: Token[];
  /** Its first word, unless it starts with a slot. */
  lead?: Token;
  slots: Slot[];
  /** The arguments that the example's `with` sets. */
  implies: Fields;
  /** Made from the id, the description or an input's name, where no example says it. */
  isDerived: boolean;
  cost: number;
}

/** All the ways to ask for one capability. */
export interface Grammar {
  capability: Capability;
  namespace: string;
  isRead: boolean;
  /** The phrasings whose words are all among a clause's concepts. The clause has to match one of them whole. */
  anchors(concepts: Set<string>): Phrasing[];
  /** Any number of these can then explain its other words. */
  modifiers(): Phrasing[];
  /** Whether a word means something to the capability, and so is no free value. */
  knows(token: Token): boolean;
  /** Whether a word needs no explaining. */
  ignores(token: Token): boolean;
}

const TIME_CUE = /^(since|until|before|after)$/;

export const isGlue = ({ concept }: Token, isRead: boolean): boolean =>
  GLUE.has(concept) || (isRead && READ_GLUE.has(concept));

export const fieldsOf = (schema: Schema = {}): Record<string, Schema> | undefined =>
  (schema.items ?? schema).properties;

const slotName = (token?: Token): string | undefined =>
  token?.text.startsWith("{") ? token.text.slice(1, -1) : undefined;

function compile(say: string, capability: Capability, implies: Fields = {}, isDerived = false): Phrasing[] {
  const withBareSlots = say.replace(/["']?(\{[\w-]+\})(?:"|'(?!s))?/g, "$1");
  const parts = tokenize(withBareSlots).filter(({ concept }) => !/^(,|the|please)$/.test(concept));
  const slots: Slot[] = [];
  for (const [at, part] of parts.entries()) {
    const name = slotName(part);
    if (name === undefined) continue;
    const input = capability.inputs[name];
    if (!input || !Object.hasOwn(capability.inputs, name)) return [];
    const kind = inputKindOf(name, input);
    const before = parts[at - 1];
    const isTime = (kind === "start" || kind === "end") && TIME_CUE.test(before?.concept ?? "");
    const cue = isTime || PREPOSITIONS.has(before?.concept ?? "") ? before : undefined;
    const [left, right] = [parts[at - (cue ? 2 : 1)], parts[at + 1]];
    const isAnnounced =
      !!cue || /^(is|and)$/.test(left?.concept ?? "") || PREPOSITIONS.has(parts[at - 2]?.concept ?? "");
    slots.push({ name, input, kind, cue, left, right: slotName(right) ? undefined : right, isAnnounced });
  }
  const rest = parts.filter((part) => !slotName(part) && !slots.some(({ cue }) => cue === part));
  const glue = rest.filter((part) => isGlue(part, capability.effect === "read"));
  const words = rest.filter((part) => !glue.includes(part));
  return [
    {
      words,
      glue,
      lead: slotName(parts[0]) ? undefined : parts[0],
      slots,
      implies,
      isDerived,
      cost: isDerived ? COSTS.derived : 0,
    },
  ];
}

/** A number or a choice that has a default can go unsaid: "the {limit} largest files" is also "the largest files". */
function withShortenings(phrasing: Phrasing): Phrasing[] {
  const shortenings = phrasing.slots.flatMap((slot) => {
    const isCount = slot.kind === "number" && (isLimitInput(slot.name) || slot.right?.ending === "s");
    if (slot.cue || isRequired(slot.input) || !(isCount || (slot.kind === "choice" && slot.right))) return [];
    if (phrasing.words.length === 0 || (slot.kind === "choice" && phrasing.slots.length > 1)) return [];
    const short = { ...phrasing, slots: phrasing.slots.filter((other) => other !== slot) };
    const noun = isCount && phrasing.words.length > 1 && phrasing.words.findLast(({ ending }) => ending === "s");
    if (!noun) return [short];
    // And "the largest file" asks for one.
    const words = short.words.map((word) => (word === noun ? { ...word, ending: "" as const } : word));
    return [short, { ...short, words, implies: { ...short.implies, [slot.name]: 1 }, cost: COSTS.modifier }];
  });
  return [phrasing, ...shortenings];
}

/** Phrasings from the id and the description. If just one input is required, each also comes with a slot for it. */
function derivedSayings(capability: Capability): string[] {
  const { id, description, inputs, examples } = capability;
  const parts = wordsOfName(id.slice(namespaceOf(id).length + 1)).split(" ");
  const names = examples?.length ? [wordsOfName(id)] : [parts.join(" "), parts.toReversed().join(" ")];
  const [summary = ""] = description.split(examples?.length ? /[(]|\.(?:\s|$)/ : /[,:;(]|\.(?:\s|$)/, 1);
  const required = Object.keys(inputs).filter((name) => isRequired(inputs[name] as Input));
  return [...names, summary].flatMap((say) => (required.length === 1 ? [say, `${say} {${required[0]}}`] : say));
}

/** The modifiers that every input has without an example: "status open", "open", "overwrite", "since Monday", "in src". */
function inputPhrasings(capability: Capability): Phrasing[] {
  const paths = inputsOfKind(capability, "path");
  return Object.entries(capability.inputs).flatMap(([name, input]) => {
    const kind = inputKindOf(name, input);
    if (kind === "data") return [];
    if (kind === "flag") return compile(wordsOfName(name), capability, { [name]: true }, true);
    const sayings = kind === "start" || kind === "end" ? [`{${name}}`] : [`${wordsOfName(name)} {${name}}`];
    // A step that reads the files which a glob picks looks in subfolders anyway.
    if (kind === "glob" && capability.effect === "read") sayings.push("recursively");
    if (kind === "choice") sayings.push(`{${name}}`);
    if (kind === "path" && paths.length === 1 && capability.effect === "read") sayings.push(`in {${name}}`);
    return sayings.flatMap((say) => compile(say, capability, {}, true));
  });
}

/** A modifier is an example without the words that name the capability: "commits by {author}" becomes "by {author}". */
function modifiersOf(examples: Phrasing[], capability: Capability): Phrasing[] {
  const optional = ({ slots }: Phrasing) => slots.filter(({ input }) => !isRequired(input));
  const isPlain = (example: Phrasing) => optional(example).length + Object.keys(example.implies).length === 0;
  const subject = new Set(examples.filter(isPlain).flatMap(({ words }) => words.map(({ concept }) => concept)));
  const trimmed = examples.flatMap((example) => {
    const whole = { ...example, slots: optional(example) };
    if (whole.slots.some(({ kind }) => kind === "data")) return [];
    // A noun stays where it carries meaning: "the last commit" asks for one, and in "20 lines" it is the unit.
    const isSingular = Object.entries(example.implies).some(([name, value]) => isLimitInput(name) && value === 1);
    const units = example.slots.map(({ kind, right }) => kind === "number" && right?.concept);
    const words = example.words.filter(({ concept }) => isSingular || !subject.has(concept) || units.includes(concept));
    return isPlain(example) || words.length === example.words.length ? whole : [whole, { ...whole, words }];
  });
  return [...trimmed, ...inputPhrasings(capability)].filter(({ words, slots }) => words.length + slots.length > 0);
}

/** Some of the words that a clause needs to match an example. They rule out most examples, which then need no compiling. */
const keyWords = (say: string): string[] => say.split(" ").flatMap(keyWord);

const keyWord = cached((word): string[] => {
  const token = toToken(word);
  const isKey =
    /^[a-z]{4,}$/i.test(word) && standsAlone(token) && !isGlue(token, true) && !PREPOSITIONS.has(token.concept);
  return isKey && !TIME_CUE.test(token.concept) ? [token.concept] : [];
});

/** An output that holds a person, a path or a time needs no example to answer "who", "where" or "when". */
function questionAnsweredBy(name: string, { format }: Schema): string | undefined {
  if (isPerson(name)) return "who";
  if (format === "path") return "where";
  return format === "date-time" ? "when" : undefined;
}

export function grammarOf(capability: Capability): Grammar {
  const written = (capability.examples ?? []).map((example) =>
    typeof example === "string" ? { say: example, with: {} } : example,
  );
  const sayings = [
    ...written.map(({ say, with: implies }) => ({
      say,
      phrasings: lazy(() => compile(say, capability, implies).flatMap(withShortenings)),
    })),
    ...derivedSayings(capability).map((say) => ({
      say,
      phrasings: lazy(() =>
        compile(say, capability, {}, true).filter(({ words }) =>
          words.some(({ lower }) => lower !== namespaceOf(capability.id)),
        ),
      ),
    })),
  ];
  const examples = lazy(() => sayings.slice(0, written.length).flatMap(({ phrasings }) => phrasings()));
  const known = lazy(() => {
    const names = [...Object.keys(capability.inputs), ...Object.keys(fieldsOf(capability.output) ?? {})];
    const choices = Object.values(capability.inputs).flatMap((input) => input.enum?.map(toText) ?? []);
    const tokens = [...examples().flatMap(({ words }) => words), ...[...names, ...choices].map(toToken)];
    return new Set(tokens.map(({ concept }) => concept));
  });
  const [namespace, isRead] = [namespaceOf(capability.id), capability.effect === "read"];
  const fields = Object.entries(fieldsOf(capability.output) ?? {});
  const answers = ({ concept }: Token) => fields.some(([name, field]) => concept === questionAnsweredBy(name, field));
  return {
    capability,
    namespace,
    isRead,
    ignores: (token) =>
      isGlue(token, isRead) || ASIDES.has(token.concept) || token.lower === namespace || (isRead && answers(token)),
    anchors: (concepts) =>
      sayings
        .filter(({ say }) => keyWords(say).every((concept) => concepts.has(concept)))
        .flatMap(({ phrasings }) => phrasings())
        .filter(({ words }) => words.every(({ concept }) => concepts.has(concept))),
    modifiers: lazy(() => modifiersOf(examples(), capability)),
    knows: ({ concept }) => known().has(concept),
  };
}
