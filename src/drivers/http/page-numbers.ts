// Works out the next page of a list that has no links: by its page number, or by the offset of its first item.

import { isFields, toJson, type Value } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";

/** Whether a query parameter counts items, and not pages. */
export const isOffset = (field: string): boolean => /^(offset|\$?skip|start_?at|page\[offset\])$/i.test(field);

/** The page or offset that an address asks for. */
export const positionIn = (url: URL, field = ""): number =>
  Number(url.searchParams.get(field) ?? (isOffset(field) ? 0 : 1));

export const isAtStart = (url: URL, field = ""): boolean => positionIn(url, field) <= (isOffset(field) ? 0 : 1);

/** An imported description need not say whether its first page is 0 or 1. A manifest's author knows, and can send 0. */
function mayCountFromZero({ origin, inputs }: Capability, field: string): boolean {
  const { minimum = origin?.source ? 0 : 1 } = inputs[field] ?? {};
  return Number(minimum) < 1;
}

/** The address of the page after one that held `count` items. */
export function nextAddress(url: URL, field: string, count: number, capability: Capability): URL {
  const next = new URL(url);
  const position = positionIn(url, field);
  if (isOffset(field)) next.searchParams.set(field, String(position + count));
  // Page 1 is then either the second page, or the first one again, which the caller drops.
  else if (!url.searchParams.has(field) && mayCountFromZero(capability, field)) next.searchParams.set(field, "1");
  else next.searchParams.set(field, String(position + 1));
  return next;
}

const idOf = (item: Value): string | undefined => (isFields(item) && item.id != null ? toJson(item.id) : undefined);

/** Whether a page is the last one again. A list can change between two requests, so most ids in common will do. */
export function isSamePage(items: Value[], last: Value[] = []): boolean {
  const lastIds = new Set(last.map(idOf));
  const shared = new Set(items.map(idOf).filter((id) => id !== undefined && lastIds.has(id)));
  return shared.size > items.length / 2 || toJson(items) === toJson(last);
}
