// Shares out the prompt's room for capabilities: which get a signature, in how much detail, and which are only named.

import type { Catalog } from "../../catalog/catalog.ts";
import { nameInNamespace } from "../../search/terms.ts";
import { BEST_HITS, declared, type Found, usable } from "./candidates.ts";
import type { Offer } from "./reply-schema.ts";
import type { Terms } from "./short-type.ts";
import { BRIEF, bytesOf, type Candidate, type Detail, FULLER, FULLEST, shownInputs, signature } from "./signature.ts";

/** This many of the best hits are described more fully, even if that leaves no room for the last ones. */
const FAVOURITES = 3;
/** If the best namespace has no more capabilities than this, spare room goes to signatures for all of them. */
const SMALL_NAMESPACE = 64;
/** The share of the room that names get when they cannot all be listed. */
const SHARE_FOR_NAMES = 0.4;

/** The signatures that have been given room so far, in the order in which they first got it. */
export class Signatures {
  readonly #terms: Terms;
  readonly #shown = new Map<string, { candidate: Candidate; detail: Detail; text: string }>();
  /** The bytes that are still free. */
  room: number;

  constructor(terms: Terms, room: number) {
    this.#terms = terms;
    this.room = room;
  }

  has(id: string): boolean {
    return this.#shown.has(id);
  }

  /** Shows each in this detail, if it fits and is more than is shown of it already. */
  show(candidates: Candidate[], detail: Detail): void {
    for (const candidate of candidates) {
      const known = this.#shown.get(candidate.capability.id);
      // No signature is shorter than this, so a prompt that is full costs no more work.
      if (this.room < 60 || (known && known.detail.options >= detail.options)) continue;
      const text = signature(candidate, this.#terms, detail);
      const cost = bytesOf(text) - (known ? bytesOf(known.text) : 0);
      if (cost > this.room) continue;
      this.room -= cost;
      this.#shown.set(candidate.capability.id, { candidate, detail, text });
    }
  }

  get text(): string {
    return Array.from(this.#shown.values(), ({ text }) => text).join("\n");
  }

  get offers(): Offer[] {
    return Array.from(this.#shown.values(), ({ candidate: { capability }, detail }) => ({
      capability,
      inputs: shownInputs(capability, this.#terms, detail.options),
    }));
  }
}

/** A line for each namespace, with as many of its ids as fit. The first namespaces are served first. */
function listNames(namespaces: Found["namespaces"], isShown: (id: string) => boolean, room: number) {
  const lines: string[] = [];
  const named: string[] = [];
  let left = room;
  for (const [namespace, all] of namespaces) {
    const ids = all.filter((id) => !isShown(id));
    const heading = `Also ${namespace}.NAME, for NAME in:`;
    // This leaves room for the count of those that do not fit.
    left -= ids.length > 0 ? heading.length + 16 : 0;
    const fitting = ids.filter((id) => {
      left -= bytesOf(nameInNamespace(id)) - 1;
      return left >= 0;
    });
    const rest = fitting.length < ids.length ? [`and ${ids.length - fitting.length} more`] : [];
    if (fitting.length > 0) lines.push([heading, ...fitting.map(nameInNamespace), ...rest].join(" "));
    named.push(...fitting);
  }
  return { lines, named, bytes: room - left };
}

interface Allowance {
  terms: Terms;
  room: number;
  /** Says whether the fixed part of the prompt has this capability's whole signature already. */
  isGeneral(id: string): boolean;
}

export function chooseOffers(catalog: Catalog, found: Found, { terms, room, isGeneral }: Allowance) {
  const signatures = new Signatures(terms, room);
  const others = (candidates: Candidate[]) => candidates.filter(({ capability }) => !isGeneral(capability.id));
  const isShown = (id: string) => isGeneral(id) || signatures.has(id);
  const hits = others(found.hits);

  signatures.show(found.inspected, BRIEF);
  signatures.show(hits.slice(0, FAVOURITES), BRIEF);
  signatures.show(others(found.kept), BRIEF);
  signatures.show(found.inspected, FULLEST);
  signatures.show(hits.slice(0, BEST_HITS), BRIEF);
  signatures.show(hits.slice(0, FAVOURITES), FULLER);

  // The names' room is set aside now. They are listed last, without those that get a signature meanwhile.
  const neededForNames = (namespaces: Found["namespaces"]) => listNames(namespaces, isShown, 1e9).bytes;
  const choices = [neededForNames(found.namespaces), neededForNames(new Map([...found.namespaces].slice(0, 1)))];
  const whole = choices.find((bytes) => bytes <= signatures.room) ?? 0;
  const forNames = whole === choices[0] ? whole : Math.max(whole, signatures.room * SHARE_FOR_NAMES);
  signatures.room -= forNames;

  signatures.show(hits, BRIEF);
  signatures.show(hits.slice(0, BEST_HITS), FULLER);
  const [siblings = []] = found.namespaces.values();
  if (siblings.length <= SMALL_NAMESPACE) {
    const unshown = siblings.filter((id) => !isShown(id));
    signatures.show(usable(catalog, unshown).map(declared), BRIEF);
  }
  signatures.show(hits.slice(0, FAVOURITES), FULLEST);
  signatures.show(hits, FULLER);

  const { lines, named } = listNames(found.namespaces, isShown, forNames + signatures.room);
  return {
    text: [signatures.text || "None matched the request.", ...lines].join("\n"),
    offers: signatures.offers,
    named,
  };
}
