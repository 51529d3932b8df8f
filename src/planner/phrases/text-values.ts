// Finds the words that are free text, such as a name, a message or something to search for. Any word could be one,
// so most of this file says when a word is not.

import { isRequired } from "../../plan/inputs.ts";
import { COSTS } from "./costs.ts";
import { isPerson } from "./inputs.ts";
import { PREPOSITIONS, RESERVED, VAGUE_VERBS } from "./lexicon.ts";
import { isPathLike, URL_LIKE } from "./paths.ts";
import { oneWord, type SlotPlace, type SlotValue } from "./slot-value.ts";
import { isCommon, numberOf, type Token, textOf, toToken } from "./tokens.ts";

const MESSAGE_INPUT = /message|text|title|comment|note|body/;
const ENDS_A_THOUGHT = /^(,|and|next|but|unless|whether)$/;
/** camelCase, or a character that ordinary words lack: `send_email`, `A17`, `ann@example.com`, `f()`, `a-b`. */
const CODE_LIKE = /[a-z][A-Z]|[_\d@(#]|\w[./-]\w/;
const REVISION_LIKE =
  /^(main|master|develop|dev|trunk|HEAD([~^]\d*)*|v\d[\w.-]*|(?=.*\d)[\da-f]{7,40}|[a-z][\w-]*[/-][\w/-]+(\.\d+)*)$/;

/** Whether a word is seldom meant as anything but itself, as TODO and `send_email` are. */
export const isCodeLike = (text: string): boolean => CODE_LIKE.test(text) || /^[A-Z]{3,}$/.test(text);

const isCapitalised = (token: Token): boolean => /^\p{Lu}[\p{L}'.-]*$/u.test(token.text) && !isCommon(token);

/** A word such as TODO, in a request that is not all in capitals. */
const isAllCapitals = ({ token, tokens }: SlotPlace): boolean =>
  /^[A-Z]{3,}$/.test(token.text) && tokens.some(({ text }) => /[a-z]/.test(text));

const followsCalled = ({ tokens, at }: SlotPlace): boolean => tokens[at - 1]?.concept === "called";

/** After a bare "find" or "search", a word more often describes a thing than spells it. */
function followsVagueVerb({ tokens, at, slot }: SlotPlace): boolean {
  const isAfterVerb = VAGUE_VERBS.has(slot.left?.concept ?? "") || tokens[at - 1]?.lower === "search";
  return isAfterVerb && !slot.cue && slot.right?.concept !== "'s";
}

/** Whether the word is plainly something else: a function word, an address, a path, a pattern or a count. */
function isSomethingElse(place: SlotPlace): boolean {
  const { token, tokens, at, slot, grammar, parsing } = place;
  const { text, concept } = token;
  if (RESERVED.has(concept) || PREPOSITIONS.has(concept) || !/^[^-,' ][^ ]*$/.test(text)) return true;
  if (text.includes("*") || (grammar.isRead && URL_LIKE.test(text))) return true;

  const exists = parsing.folder.kindOf(text) || (isAllCapitals(place) && parsing.folder.resolve(text));
  if (exists && !followsCalled(place) && (grammar.isRead || isPathLike(text))) return true;
  if (followsVagueVerb(place) && isPathLike(text)) return true;
  // "From main" and "from v2" name no person.
  if (isPerson(slot.name) && slot.cue?.concept === "from" && !isCapitalised(token) && !text.includes("@")) return true;
  // In "30 lines", the number counts them.
  return !slot.cue && numberOf(token) !== undefined && tokens[at + 1]?.ending === "s";
}

/** The code, name or plain word that starts here. */
function unquotedText(place: SlotPlace): SlotValue[] {
  const { token, tokens, at, slot, grammar, parsing } = place;
  if (isSomethingElse(place)) return [];
  if (isAllCapitals(place) || CODE_LIKE.test(token.text)) {
    return oneWord(token.text.replace(/^#(?=\d+$)/, ""), { cost: COSTS.modifier });
  }
  if (followsVagueVerb(place)) return [];
  // "Errors" and "emails" are kinds of text, and not the text itself.
  const isKindOfText = token.ending === "s" && /pattern|replacement/.test(slot.name);
  if (!followsCalled(place) && (isCommon(token) || grammar.knows(token) || isKindOfText)) return [];

  if (isCapitalised(token)) {
    const rest = tokens.slice(at);
    const length = rest.findIndex((word) => !isCapitalised(word));
    const name = length < 0 ? rest : rest.slice(0, length);
    return [{ value: textOf(name), length: name.length, cost: COSTS.modifier }];
  }
  // In "ann's" and "the login branch", the next word says what this one is.
  const next = tokens[at + 1]?.concept;
  const isLabelled = next === slot.right?.concept && (next === "'s" || next === toToken(slot.name).concept);
  if (!slot.isAnnounced && !isLabelled && !isRequired(slot.input)) return [];
  // "By bob" names someone, and "by mistake" does not.
  if (slot.input.format === "author" && !parsing.folder.hasAuthor(token.text)) return [];
  return oneWord(token.text, { isGuess: true, cost: COSTS.guess });
}

/** After "with message", everything up to the end of the clause is the message. */
function restOfClause({ tokens, at }: SlotPlace): SlotValue[] {
  const rest = tokens.slice(at);
  const isOneThought = rest.every(({ concept, quoted }) => !quoted && !ENDS_A_THOUGHT.test(concept));
  return rest.length > 1 && isOneThought ? [{ value: textOf(rest), length: rest.length, cost: COSTS.guess }] : [];
}

export function findText(place: SlotPlace): SlotValue[] {
  const { token, tokens, at, slot, grammar } = place;
  // To grep, these characters make a regular expression, but the text would be searched for as it stands.
  if (/[\^$*[\\]/.test(token.text) && tokens.some(({ lower }) => lower === "grep")) return [];
  if (token.quoted) return oneWord(token.text, { isEvident: true });
  if (grammar.isRead || !MESSAGE_INPUT.test(slot.name)) return unquotedText(place);
  // A message that is not quoted has to follow its input's name.
  const followsName = tokens[at - 1]?.concept === toToken(slot.name).concept;
  return followsName ? [...restOfClause(place), ...unquotedText(place)] : [];
}

/** A branch, tag or commit. It is known by its form, by the word before it, or because the repository has it. */
export function findRevision(place: SlotPlace): SlotValue[] {
  const { token, tokens, at, parsing } = place;
  const isPath = parsing.folder.kindOf(token.text) !== undefined;
  if (!isPath && REVISION_LIKE.test(token.text)) return oneWord(token.text, { cost: COSTS.modifier });
  if (/^(branch|tag|called)$/.test(tokens[at - 1]?.concept ?? "")) return findText(place);
  const couldBeRevision = (!isPath || tokens[at + 1]?.concept === "branch") && !isCommon(token);
  return couldBeRevision && parsing.folder.hasRevision(token.text) ? oneWord(token.text, { cost: COSTS.modifier }) : [];
}
