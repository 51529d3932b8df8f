import type { Schema } from "../core/schema.ts";
import { type Capability, namespaceOf } from "../plan/capability.ts";
import { isRequired } from "../plan/inputs.ts";
import { nameInNamespace, spaced, termsOf } from "./terms.ts";

// A link names a kind of value that one capability gives and another takes. `movie_id`, `movieIds` and the `id` of a
// `movie` are one link. An id means nothing outside its namespace, so its link holds the namespace too.

const MAX_DEPTH = 3;
const MAX_LINKS = 60;
/** A capability that searches is the best way to get an id. A field of an output has a strength of at most 1. */
const SEARCH_STRENGTH = 2;

const IDENTIFIERS = new Set(termsOf("id uuid uri gid sid"));
const SEARCH_VERBS = new Set(termsOf("search find lookup query resolve"));
const VERBS = new Set([
  ...SEARCH_VERBS,
  ...termsOf("get list post put patch delete create add update set remove show api"),
]);
/** Names that say too little of a value to tie two capabilities together. */
const VAGUE = new Set(
  termsOf("name type value data result item status description title limit page count format query"),
);

export const givesTerm = (link: string): string => `>${link}`;
export const takesTerm = (link: string): string => `<${link}`;
export const isIdentifier = (link: string): boolean => link.includes(":");

const nameTerms = ({ id }: Capability) => termsOf(spaced(nameInNamespace(id)));
const isNoun = (term: string) => !VERBS.has(term) && !VAGUE.has(term) && !IDENTIFIERS.has(term);

/** What a capability is about, going by its id: `order` for `shop.order.list`. */
const subjectOf = (capability: Capability) => nameTerms(capability).find(isNoun) ?? "";

const idLink = ({ id }: Capability, owner: string) => `${namespaceOf(id)}:${owner}`;

function linkOf(capability: Capability, field: string, owner: string): string | undefined {
  const terms = termsOf(spaced(field));
  if (IDENTIFIERS.has(terms.at(-1) ?? "")) return idLink(capability, terms.at(-2) ?? owner);
  return terms.every((term) => VAGUE.has(term)) ? undefined : terms.join("_");
}

export const linkOfInput = (capability: Capability, name: string): string | undefined =>
  linkOf(capability, name, subjectOf(capability));

/** The links of a capability's required inputs. */
export function takes(capability: Capability): Set<string> {
  const subject = subjectOf(capability);
  const required = Object.entries(capability.inputs).filter(([, input]) => isRequired(input) && !input.enum);
  return new Set(required.flatMap(([name]) => linkOf(capability, name, subject) ?? []));
}

/** The links of a capability's output, each with its strength as a source. Links that it also requires are left out. */
export function gives(capability: Capability): Map<string, number> {
  const links = new Map<string, number>();
  const visit = (schema: Schema | undefined, owner: string, depth: number): void => {
    if (!schema || depth > MAX_DEPTH) return;
    if (schema.items) visit(schema.items, owner, depth + (schema.items.items ? 1 : 0));
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      const link = linkOf(capability, name, owner);
      if (link && links.size < MAX_LINKS) links.set(link, Math.max(links.get(link) ?? 0, 1 / depth));
      if (field?.properties || field?.items) visit(field, termsOf(spaced(name)).findLast(isNoun) ?? owner, depth + 1);
    }
  };
  const subject = subjectOf(capability);
  visit(capability.output, subject, 1);

  // Few tools declare their output, but one that searches for or lists things gives their ids.
  const name = nameTerms(capability);
  if (name.some((term) => SEARCH_VERBS.has(term))) {
    const things = subject ? name : termsOf(capability.description).slice(0, 30);
    for (const thing of things.filter(isNoun)) links.set(idLink(capability, thing), SEARCH_STRENGTH);
  } else if (name.includes("list")) {
    links.set(idLink(capability, subject), 1);
  }
  for (const link of takes(capability)) links.delete(link);
  return links;
}
