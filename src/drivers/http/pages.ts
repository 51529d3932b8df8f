// Fetches a list page by page, by the server's links or by counting pages. plan/paging.ts says what `limit` means.

import { CallFailure } from "../../core/call-failure.ts";
import { isFields, own, toJson, type Value } from "../../core/value.ts";
import { references } from "../../expression/template.ts";
import type { Http } from "../../plan/capability.ts";
import { limitOf } from "../../plan/paging.ts";
import type { Call } from "../driver.ts";
import type { Request } from "./exchange.ts";
import { hasPageLinks, nextLink, statedTotal } from "./page-hints.ts";
import { isAtStart, isOffset, isSamePage, nextAddress, positionIn } from "./page-numbers.ts";
import { checkAddress, fetchPage, type ReplyPage } from "./reply.ts";
import { follow, parseUrl } from "./send.ts";

type Paging = NonNullable<Http["paginate"]>;

interface FetchedPages {
  first: ReplyPage;
  /** The items of each page. */
  lists: Value[][];
  /** There are more pages than `max_pages` allows. */
  partial: boolean;
}

/** Joins the pages' items, in the first page's wrapper if it has one. */
export async function fetchPages(
  request: Request,
  http: Http,
  paging: Paging,
  call: Call,
): Promise<ReplyPage & { partial: boolean }> {
  const { id, select } = call.capability;
  const limit = Number(limitOf(call.capability, call.args) ?? Number.POSITIVE_INFINITY);
  const { first, lists, partial } = await collectPages(request, http, paging, limit, call);
  const items = lists.flat().slice(0, limit);

  const total = statedTotal(first);
  const { page_param = "" } = paging;
  const isWholeList = isAtStart(request.url, page_param);
  const startPage = isOffset(page_param) ? 1 : positionIn(request.url, page_param);
  const pageSize = lists[0]?.length ?? 0;
  if (partial) {
    const selectReadsPartial = references(select ?? null).some((path) => path.join(".") === "response.partial");
    if (!selectReadsPartial) throw tooManyPages(paging, call);
    call.log("notice", `${id} has more than ${paging.max_pages} pages, and only those were fetched.`);
  } else if (isWholeList && items.length < Math.min(limit, total ?? 0)) {
    call.log("notice", `The server counts ${total} items for ${id}, but its pages held only ${items.length}.`);
  } else if (startPage > 1 && Number.isFinite(limit) && (pageSize > limit || lists.length > 1)) {
    call.log("notice", `The list starts at page ${startPage} of the server's own pages, which hold ${pageSize} items.`);
  }
  return { ...first, partial, result: withItems(first.result, itemsPath(paging), items) };
}

async function collectPages(
  start: Request,
  http: Http,
  paging: Paging,
  limit: number,
  call: Call,
): Promise<FetchedPages> {
  const lists: Value[][] = [];
  const visited = new Set<string>();
  let first: ReplyPage | undefined;
  let request = start;
  let count = 0;
  // The page was asked for by adding one to the last page's number, so it may not exist.
  let isCounted = false;
  while (!visited.has(request.url.href)) {
    visited.add(request.url.href);
    const page = await fetchPage(request, isCounted ? { ...http, ok_codes: [404] } : http, call);
    // Some servers answer a page past the end with 404, and some with the last page again.
    if (isCounted && page.status === 404) break;
    page.result = call.session.blobs.loadAll(page.result);
    first ??= page;
    const items = itemsOf(page.result, itemsPath(paging), call);
    const link = nextLink(page);
    if (items.length === 0 && !link) break;

    // A server that counts from 1 gives its first page for page 0 and for no number too, and then the list goes on.
    const mayBeFirst = !isOffset(paging.page_param ?? "") && positionIn(request.url, paging.page_param) === 1;
    const isRepeat =
      isCounted && (mayBeFirst ? isSamePage(items, lists.at(-1)) : toJson(items) === toJson(lists.at(-1)));
    if (isRepeat && !mayBeFirst) break;
    if (!isRepeat) {
      if (lists.length === paging.max_pages) return { first, lists, partial: true };
      lists.push(items);
      count += items.length;
    }
    if (count >= limit) break;

    const isFullPage = items.length >= (lists[0]?.length ?? 0);
    const mayHaveMore = isFullPage || (isAtStart(start.url, paging.page_param) && count < (statedTotal(first) ?? 0));
    isCounted = !link;
    if (link) request = requestFor(parseUrl(link, page.url), request, call);
    else if (paging.page_param && mayHaveMore && !hasPageLinks(first)) {
      const url = nextAddress(request.url, paging.page_param, items.length, call.capability);
      request = requestFor(url, request, call);
    } else break;
  }
  return { first: first as ReplyPage, lists, partial: false };
}

const itemsPath = ({ items }: Paging): string[] => items?.split(".") ?? [];

function tooManyPages({ max_pages }: Paging, { capability: { id, inputs, origin } }: Call): CallFailure {
  const narrow = inputs.limit ? "Give a smaller `limit`" : "Narrow the call";
  const raise = origin?.source
    ? "import it again with a higher --paginate"
    : "raise the manifest's `paginate.max_pages`";
  return new CallFailure(`${id} has more than ${max_pages} pages, so the list would be partial.`, {
    suggestion: `${narrow}, or ${raise}.`,
  });
}

function itemsOf(result: Value, path: string[], { capability }: Call): Value[] {
  let items: Value | undefined = result;
  for (const name of path) items = isFields(items) ? own(items, name) : undefined;
  if (Array.isArray(items) || items === null) return items ?? [];
  const place = path.length > 0 ? ` at \`${path.join(".")}\`` : "";
  throw new CallFailure(`A page of ${capability.id} has no list${place}.`, {
    suggestion: "Set the manifest's `paginate.items` to the field that holds the list.",
  });
}

function withItems(wrapper: Value | undefined, [name, ...rest]: string[], items: Value[]): Value {
  if (name === undefined || !isFields(wrapper)) return items;
  return { ...wrapper, [name]: withItems(wrapper[name], rest, items) };
}

/** The request for the next page. Servers leave API keys out of the links that they write, so those are put back. */
function requestFor(url: URL, previous: Request, call: Call): Request {
  checkAddress(call, url, previous.url);
  if (url.origin === previous.url.origin) {
    for (const [name, value] of previous.url.searchParams) {
      const isSecret = call.session.secrets.redact(value) !== value;
      if (isSecret && !url.searchParams.has(name)) url.searchParams.set(name, value);
    }
  }
  return follow(previous, url);
}
