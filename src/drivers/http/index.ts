import { isBlob } from "../../core/blob.ts";
import { CallFailure } from "../../core/call-failure.ts";
import { describeFault } from "../../core/errors.ts";
import { isFields, type Value } from "../../core/value.ts";
import { checkValue } from "../../plan/arguments.ts";
import type { Http } from "../../plan/capability.ts";
import type { Call, DriverResult } from "../driver.ts";
import { fetchPages } from "./pages.ts";
import { fetchPage } from "./reply.ts";
import { buildRequest } from "./request.ts";

export async function callHttp(http: Http, call: Call): Promise<DriverResult> {
  const request = await buildRequest(http, call);
  const started = performance.now();
  const { result, status, headers, url, partial } = http.paginate
    ? await fetchPages(request, http, http.paginate, call)
    : { ...(await fetchPage(request, http, call)), partial: false };
  const duration_ms = Math.round(performance.now() - started);
  refuseNonData(result, headers["content-type"], url, call);
  await noteMismatch(result, call);
  return { result, response: { status, headers, url: url.href, duration_ms, partial } };
}

/** A sign-in page or a reply that was cut off is no answer to a read. A write has been done, whatever came back. */
function refuseNonData(result: Value, type: string | undefined, url: URL, { capability }: Call): void {
  const { effect, output, select } = capability;
  if (typeof result !== "string" || effect !== "read" || select !== undefined) return;
  if (output?.type !== "object" && output?.type !== "array") return;
  const isPage = /^text\/html/i.test(type ?? "");
  if (!isPage && !(/json/i.test(type ?? "") && /^\s*[[{]/.test(result))) return;
  throw new CallFailure(`${url.origin}${url.pathname} answered with ${isPage ? "a web page" : "broken JSON"}.`, {
    suggestion: "Check the address, and that the call signs in.",
  });
}

/** Swagger 2 cannot say that a field may be null, so a null field counts as one that is absent. */
function withoutNulls(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isFields(value)) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(given.map(([name, field]) => [name, withoutNulls(field)]));
}

/** Servers often stray from their own documents. That fails no call, and the first reply in a job is enough to tell. */
async function noteMismatch(result: Value, { capability: { id, output, select }, session, log }: Call): Promise<void> {
  if (!output || select !== undefined || isBlob(result)) return;
  await session.shared(`output ${id}`, () => {
    const [fault] =
      checkValue("output", output, result).length > 0 ? checkValue("output", output, withoutNulls(result)) : [];
    if (fault) log("note", `The reply differs from its schema: ${describeFault(fault)}`);
  });
}
