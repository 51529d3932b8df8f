// A status of 200 does not prove that a reply is what was asked for. These checks look at the reply itself.

import { isBlob } from "../../core/blob.ts";
import { CallFailure } from "../../core/call-failure.ts";
import { describeFault } from "../../core/errors.ts";
import { isFields, toJson, type Value } from "../../core/value.ts";
import { checkValue } from "../../plan/arguments.ts";
import type { Call } from "../driver.ts";
import type { Request } from "./exchange.ts";
import { saysThereIsMore } from "./page-hints.ts";
import type { ReplyPage } from "./reply.ts";

const SIGN_IN_PATH = /(^|[/._-])((log|sign)[-_]?(in|on)|sso|saml2?|authorize|authenticate)($|[/._-])/i;
const SIGN_OUT_PATH = /(log|sign)[-_]?(out|off)/i;
const PASSWORD_FIELD = /<input\b[^<>]{0,500}\btype\s*=\s*["']?password/i;

const isWebPage = ({ headers }: ReplyPage): boolean => /^text\/html/i.test(headers["content-type"] ?? "");

const addressOf = (url: URL): string => url.origin + url.pathname;

/** A server that wants a login often redirects to its sign-in page, which then answers with 200. */
export function refuseSignInPage(request: Request, page: ReplyPage, { capability }: Call): void {
  const wasRedirected = addressOf(page.url) !== addressOf(request.url);
  if (!wasRedirected || !isWebPage(page) || SIGN_OUT_PATH.test(request.url.pathname)) return;
  const hasSignInPath = SIGN_IN_PATH.test(page.url.pathname) && !SIGN_IN_PATH.test(request.url.pathname);
  const isRead = request.method === "GET" || request.method === "HEAD";
  if (isRead) {
    // A `select` may be there to report where a request ends up, and many ordinary pages have a sign-in box.
    if (capability.select !== undefined || !hasSignInPath) return;
  } else if (!hasSignInPath && !(typeof page.result === "string" && PASSWORD_FIELD.test(page.result))) return;

  const call = `${request.method} ${addressOf(request.url)}`;
  throw new CallFailure(`${call} was redirected to a sign-in page, ${addressOf(page.url)}.`, {
    suggestion: "Check the credentials that the call signs in with.",
    // Some forms, such as one to register, do their work and then lead there.
    outcomeUnknown: !isRead,
  });
}

/** A web page or JSON that was cut off is no answer to a read that promises data. */
export function refuseNonData(page: ReplyPage, { capability: { effect, output, select } }: Call): void {
  const { result, headers, url } = page;
  if (typeof result !== "string" || effect !== "read" || select !== undefined) return;
  if (output?.type !== "object" && output?.type !== "array") return;
  const isBrokenJson = /json/i.test(headers["content-type"] ?? "") && /^\s*[[{]/.test(result);
  if (!isWebPage(page) && !isBrokenJson) return;
  throw new CallFailure(`${addressOf(url)} answered with ${isWebPage(page) ? "a web page" : "broken JSON"}.`, {
    suggestion: "Check the address, and that the call signs in.",
  });
}

/** Some servers answer a failed call with 200 and `ok: false`. An output whose `ok` must be true says that this one does. */
export function refuseNotOk({ result, url }: ReplyPage, { capability: { output }, session }: Call): void {
  if (output?.properties?.ok?.const !== true || !isFields(result) || result.ok !== false) return;
  const reason = session.secrets.redact(toJson(result)).slice(0, 1000);
  throw new CallFailure(`${addressOf(url)} answered that the call failed: ${reason}`, {
    suggestion: "Check the call's arguments, and the secret that it signs in with.",
  });
}

/** The first page of a list must not pass for all of it. A `select` may deal with that by itself. */
export function noticeUnfetchedPages(page: ReplyPage, { capability, args, log }: Call): void {
  const { result } = page;
  if (capability.select !== undefined || typeof result !== "object" || !saysThereIsMore(page)) return;
  const lists = isFields(result) ? Object.values(result) : [result];
  const hasAllThatWasAsked = lists.some((list) => Array.isArray(list) && list.length === args.limit);
  if (!hasAllThatWasAsked) log("notice", `${capability.id} gave one page of a list, and the server has more.`);
}

/** Swagger 2 cannot say that a field may be null, so a null field counts as one that is absent. */
function withoutNulls(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isFields(value)) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(given.map(([name, field]) => [name, withoutNulls(field)]));
}

/** Servers often stray from their own documents, so that fails no call. Only a job's first reply is checked. */
export async function noteSchemaMismatch(result: Value, { capability, session, log }: Call): Promise<void> {
  const { id, output, select } = capability;
  if (!output || select !== undefined || isBlob(result)) return;
  await session.shared(`output ${id}`, () => {
    if (checkValue("output", output, result).length === 0) return;
    const [fault] = checkValue("output", output, withoutNulls(result));
    if (fault) log("note", `The reply differs from its schema: ${describeFault(fault)}`);
  });
}
