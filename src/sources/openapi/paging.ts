// Finds out whether an operation is a paged list, and how. plan/paging.ts then gives the capability its `limit`.

import type { Schema } from "../../core/schema.ts";
import { isOffset } from "../../drivers/http/page-numbers.ts";
import type { Http } from "../../plan/capability.ts";
import { isPageSize } from "../../plan/paging.ts";
import type { OpenApiArgument } from "./arguments.ts";
import { fieldsOf, type OpenApiOperation } from "./spec.ts";

const PAGE_NUMBER = /^page([_-]?(no|num|number)|\[number\])?$/i;
const FROM_ZERO = /default "?0"?\)|\b(zero|0)[- ](based|indexed)|start(s|ing)? (at|from|with) (0|zero)\b/i;

/** An offset that is text is a cursor, which cannot be counted. */
const takesOffset = ({ field, input }: OpenApiArgument): boolean =>
  isOffset(field) && [input.type].flat().some((type) => type === "integer" || type === "number");

/** Where a reply holds its list: it is the list, or an object with exactly one list in it. */
function placeOfItems(output: Schema): { items?: string } | undefined {
  const isList = ({ type }: Schema) => [type].flat().includes("array");
  if (isList(output)) return {};
  const [only, another] = Object.entries(output.properties ?? {}).filter(([, field]) => isList(field));
  return only && !another ? { items: only[0] } : undefined;
}

/**
 * A list is paged if it takes a page number or an offset, or answers with a `Link` header. The arguments come back as a paged list
 * takes them: the page size is called `limit`, whatever the server calls it, so that no input only seems to cut the list.
 */
export function asPagedList(
  { responses }: OpenApiOperation,
  args: OpenApiArgument[],
  output: Schema,
  max_pages: number,
): { paginate: Http["paginate"]; args: OpenApiArgument[] } | undefined {
  const query = args.filter(({ place }) => place === "query");
  const page = query.find(({ field }) => PAGE_NUMBER.test(field)) ?? query.find(takesOffset);
  const hasLink = responses.some(({ headers }) => Object.keys(fieldsOf(headers)).some((name) => /^link$/i.test(name)));
  const place = placeOfItems(output);
  if (!place || !(page || hasLink)) return undefined;

  const hasLimit = args.some(({ name }) => name === "limit");
  const size = hasLimit ? undefined : query.find(({ field, input }) => isPageSize(field, input));
  const adjusted = args.map((argument) => {
    const { input } = argument;
    if (argument === size) return { ...argument, name: "limit" };
    // Sending the first page's number spares the driver finding out where the server starts to count.
    if (argument === page && FROM_ZERO.test(input.description ?? "")) {
      return { ...argument, input: { ...input, default: input.type === "string" ? "0" : 0 } };
    }
    return argument;
  });
  return { paginate: { max_pages, page_param: page?.field, ...place }, args: adjusted };
}
