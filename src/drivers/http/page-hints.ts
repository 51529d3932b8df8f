// What a reply says about the rest of its list: in its `Link` header, or in the fields and headers that servers commonly use.

import { isFields, own, type Value } from "../../core/value.ts";
import type { ReplyPage } from "./reply.ts";

const PAGE_RELATIONS = ["next", "prev", "previous", "first", "last"];
const TOTAL_HEADERS = ["x-total-count", "x-total", "x-wp-total"];
/** A plain `total` is left out, because it is as often a sum of money. */
const TOTAL_FIELDS = ["total_count", "totalCount", "total_results", "totalResults", "total_items", "totalItems"];
const MORE_FLAGS = ["has_more", "hasMore"];
const NEXT_FIELDS = ["next_cursor", "nextCursor", "next_page_token", "nextPageToken", "nextLink", "@odata.nextLink"];

/** The addresses in a `Link` header (RFC 8288), by their relation. */
function linksOf({ headers }: ReplyPage): Map<string, string> {
  const links = new Map<string, string>();
  for (const [, address = "", parameters = ""] of (headers.link ?? "").matchAll(/<([^<>]*)>((?:"[^"]*"|[^<"])*)/g)) {
    const pairs = [...parameters.matchAll(/;\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^\s;,]+))/g)];
    const [, , quoted, bare] = pairs.find(([, name]) => name?.toLowerCase() === "rel") ?? [];
    for (const relation of (quoted ?? bare ?? "").toLowerCase().split(/\s+/)) {
      if (!links.has(relation)) links.set(relation, address);
    }
  }
  return links;
}

export const nextLink = (page: ReplyPage): string | undefined => linksOf(page).get("next");

/** Whether the server links its pages. A link to something else, such as its documentation, does not count. */
export function hasPageLinks(page: ReplyPage): boolean {
  const links = linksOf(page);
  return PAGE_RELATIONS.some((relation) => links.has(relation));
}

const fieldOf = ({ result }: ReplyPage, name: string): Value | undefined =>
  isFields(result) ? own(result, name) : undefined;

/** How many items the server says that the whole list has. */
export function statedTotal(page: ReplyPage): number | undefined {
  const stated = [
    ...TOTAL_HEADERS.map((name) => page.headers[name]),
    ...TOTAL_FIELDS.map((name) => fieldOf(page, name)),
  ];
  return stated.map((total) => Number(total ?? Number.NaN)).find(Number.isInteger);
}

/** Whether the server says that more of the list follows this reply. */
export function saysThereIsMore(page: ReplyPage): boolean {
  if (nextLink(page) || MORE_FLAGS.some((name) => fieldOf(page, name) === true)) return true;
  // Slack and others keep the cursor in an object of its own.
  const holders = isFields(page.result) ? [page.result, ...Object.values(page.result).filter(isFields)] : [];
  return holders.some((holder) => NEXT_FIELDS.some((name) => own(holder, name)));
}
