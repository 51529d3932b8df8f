import { CallFailure } from "../../core/call-failure.ts";
import { isFields, own, toJson, type Value } from "../../core/value.ts";
import { references } from "../../expression/template.ts";
import type { Http } from "../../plan/capability.ts";
import type { Call } from "../driver.ts";
import { checkAddress, fetchPage, type ReplyPage } from "./reply.ts";
import { follow, parseUrl, type Request } from "./send.ts";

type Paging = NonNullable<Http["paginate"]>;

/** Joins the pages' items, in the first page's wrapper if it has one. */
export async function fetchPages(
  first: Request,
  http: Http,
  paging: Paging,
  call: Call,
): Promise<ReplyPage & { partial: boolean }> {
  const path = paging.items?.split(".") ?? [];
  const lists: Value[][] = [];
  const seen = new Set<string>();
  let opening: ReplyPage | undefined;
  let request: Request | undefined = first;
  let partial = false;
  let isGuess = false;
  while (request && !seen.has(request.url.href)) {
    seen.add(request.url.href);
    const page = await fetchPage(request, isGuess ? { ...http, ok_codes: [404] } : http, call);
    // Some servers answer a page past the end with 404, and some with the last one again.
    if (isGuess && page.status === 404) break;
    page.result = call.session.blobs.loadAll(page.result);
    opening ??= page;
    const items = itemsOf(page.result, path, call);
    if (items.length === 0 && !nextLink(page)) break;
    const isRepeat = items.length > 0 && toJson(items) === toJson(lists.at(-1));
    // A server that counts from 1 may take page 0 for page 1.
    if (isRepeat && request.url.searchParams.get(paging.page_param ?? "") !== "1") break;
    partial = !isRepeat && lists.length === paging.max_pages;
    if (partial) break;
    if (!isRepeat) lists.push(items);
    const isFull = items.length >= (lists[0]?.length ?? 0);
    isGuess = !nextLink(page);
    request = nextRequest(request, page, isFull && !opening.headers.link ? paging.page_param : undefined, call);
  }
  if (partial && !references(call.capability.select ?? null).some((read) => read.join(".") === "response.partial")) {
    throw new CallFailure(
      `${call.capability.id} has more than ${paging.max_pages} pages, so the list would be partial.`,
      {
        suggestion: "Narrow the call, or raise the manifest's `paginate.max_pages`.",
      },
    );
  }
  const { result, ...reply } = opening as ReplyPage;
  return { ...reply, partial, result: withItems(result, path, lists.flat()) };
}

function itemsOf(result: Value, path: string[], { capability }: Call): Value[] {
  const items = path.reduce<Value | undefined>(
    (value, name) => (isFields(value) ? own(value, name) : undefined),
    result,
  );
  if (Array.isArray(items) || items === null) return items ?? [];
  throw new CallFailure(
    `A page of ${capability.id} has no list${path.length > 0 ? ` at \`${path.join(".")}\`` : ""}.`,
    {
      suggestion: "Set the manifest's `paginate.items` to the field that holds the list.",
    },
  );
}

function withItems(wrapper: Value | undefined, [name, ...rest]: string[], items: Value[]): Value {
  return name !== undefined && isFields(wrapper)
    ? { ...wrapper, [name]: withItems(wrapper[name], rest, items) }
    : items;
}

const nextLink = ({ headers }: ReplyPage): string | undefined =>
  /<([^<>]*)>[^<]*?;\s*rel="?(?:[\w-]+ )*next\b/i.exec(headers.link ?? "")?.[1];

function nextRequest(request: Request, page: ReplyPage, counter: string | undefined, call: Call): Request | undefined {
  const link = nextLink(page);
  if (!link && !counter) return undefined;
  const url = link ? parseUrl(link, page.url) : new URL(request.url);
  if (!link && counter) url.searchParams.set(counter, String(Number(url.searchParams.get(counter) ?? 1) + 1));
  checkAddress(call, url, request.url);
  // Servers leave a key out of the links that they write.
  for (const [name, value] of url.origin === request.url.origin ? request.url.searchParams : []) {
    if (!url.searchParams.has(name) && call.session.secrets.redact(value) !== value) url.searchParams.set(name, value);
  }
  return follow(request, url);
}
