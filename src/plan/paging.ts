// A paged list has an input called `limit`, which is how many items to give in all. The size of each page is behest's
// to choose. This file says so of a capability, and drivers/http/pages.ts does the fetching.

import { type Fields, isFields, mapValues, parseJson, toJson, toText, type Value } from "../core/value.ts";
import type { Capability, Http } from "./capability.ts";
import { type Input, type Inputs, isRequired } from "./inputs.ts";

const LIMIT: Input = {
  type: "integer",
  minimum: 1,
  optional: true,
  description: "How many items to give in all. Without it, every page is fetched",
};

/** Any server takes a page of this size, so it is the most that is asked of one that states no maximum. */
const SAFE_PAGE_SIZE = 20;

const PAGE_SIZE_NAME = /^((items|results|hits|records)?perpage|page(size|len|length|limit)|max(results|items))$/;
/** These names can also be a filter, such as a shoe's size, so the description has to agree. */
const VAGUE_SIZE_NAME = /^(size|count|take|top|rows|max)$/;
const SIZE_DESCRIPTION = /\b(page|results|return(ed)?|retrieve)\b/i;

/** Whether a query parameter says how many items a page holds. */
export function isPageSize(field: string, { description = "" }: Input): boolean {
  const name = field.toLowerCase().replace(/[^a-z]/g, "");
  return PAGE_SIZE_NAME.test(name) || (VAGUE_SIZE_NAME.test(name) && SIZE_DESCRIPTION.test(description));
}

/** The name of the input that a template sends as it is, if that is all that the template does. */
function inputSentBy(template: Value): string | undefined {
  const match = typeof template === "string" && /^\$\{\{\s*inputs(?:\.(\w+)|\["([\w-]+)"\])\s*\}\}$/.exec(template);
  return match ? (match[1] ?? match[2]) : undefined;
}

/** Each query parameter that is an input as it stands, with the name of that input. */
function queryInputs({ query }: Http, inputs: Inputs): { field: string; name: string; input: Input }[] {
  return Object.entries(isFields(query) ? query : {}).flatMap(([field, template]) => {
    const name = inputSentBy(template);
    const input = name === undefined ? undefined : inputs[name];
    return name !== undefined && input ? { field, name, input } : [];
  });
}

/** The template of a page's size: the limit if the server takes a page of that size, and otherwise the usual size. */
function pageSizeTemplate(size: Input): string {
  const smallest = Number(size.minimum ?? 1);
  const largest = Number(size.maximum ?? Math.max(smallest, SAFE_PAGE_SIZE));
  const sizeIfRequired = size.enum?.[0] ?? largest;
  const usual = toJson(size.default ?? (isRequired(size) ? sizeIfRequired : null));
  const fits = size.enum
    ? `${toJson(size.enum.map(Number))}.includes(inputs.limit)`
    : `inputs.limit >= ${smallest} && inputs.limit <= ${largest}`;
  return `\${{ inputs.limit != null && ${fits} ? inputs.limit : ${usual} }}`;
}

/** While the limit is not known, a dry run would show all of that template. It shows a short placeholder instead. */
export function withPageSizeNamed(query: Value): Value {
  if (!isFields(query)) return query;
  return mapValues(query, (value) => (toText(value).startsWith("‹inputs.limit != null &&") ? "‹page size›" : value));
}

/** A manifest whose `select` reads `limit` cuts the list by itself, perhaps after it has filtered it. */
const selectReadsLimit = ({ select }: Capability): boolean => /\binputs\??\.limit\b/.test(toJson(select));

/**
 * For a manifest that works `limit` into its request in some other way, such as in its `url`. The input's default is
 * then a page size, and must not become the total of a call that gives no limit.
 */
function withDefaultAsPageSize(capability: Capability, http: Http): Capability {
  const pageSize = Number(capability.inputs.limit?.default);
  const written = toJson(http);
  if (Number.isNaN(pageSize) || !/\binputs\.limit\b/.test(written)) return capability;
  const rewritten = written.replace(/\binputs\.limit\b/g, `(inputs.limit ?? ${pageSize})`);
  return { ...capability, inputs: { ...capability.inputs, limit: LIMIT }, http: parseJson<Http>(rewritten) };
}

/**
 * Gives a paged list its `limit`. This is done as a capability is looked up, and leaves its hash alone, so that it also
 * holds for what an earlier release imported and planned.
 */
export function withPagingLimit(capability: Capability): Capability {
  const { http, inputs, select } = capability;
  if (!http?.paginate || selectReadsLimit(capability)) return capability;
  // A `select` may drop items, so a limit that the manifest's author did not ask for would give too few.
  if (select !== undefined && !inputs.limit) return capability;

  const sent = queryInputs(http, inputs);
  const pageSize = sent.find(({ name }) => name === "limit");
  if (inputs.limit && !pageSize) return withDefaultAsPageSize(capability, http);

  const reworded = mapValues(inputs, (input, name) => {
    const field = sent.find((parameter) => parameter.name === name)?.field;
    if (field === undefined) return input;
    if (field === http.paginate?.page_param) {
      return { ...input, description: "The page to start from. The later pages are fetched too, up to `limit` items" };
    }
    if (isPageSize(field, input)) {
      return { ...input, description: "Only the size of each page. Use `limit` to say how many items to give" };
    }
    return input;
  });
  const query = pageSize
    ? { ...(http.query as Fields), [pageSize.field]: pageSizeTemplate(pageSize.input) }
    : http.query;
  return { ...capability, inputs: { ...reworded, limit: LIMIT }, http: { ...http, query } };
}

/** How many items a call of a paged list asks for, or null for all. In a dry run it may be a placeholder. */
export function limitOf(capability: Capability, args: Fields): Value {
  return selectReadsLimit(capability) ? null : (args.limit ?? null);
}

/** What a dry run adds to a request to say how much of a paged list is fetched. It is empty for any other call. */
export function describePaging(capability: Capability, args: Fields): string {
  if (!capability.http?.paginate) return "";
  const limit = limitOf(capability, args);
  return limit === null ? "(all pages)" : `(at most ${toText(limit)} in all)`;
}
