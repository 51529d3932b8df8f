// The HTTP driver calls an endpoint that a manifest describes. request.ts builds the request, send.ts sends it and
// follows redirects, reply.ts reads the answer, pages.ts joins the pages of a list, and check-reply.ts judges the result.

import type { Http } from "../../plan/capability.ts";
import type { Call, DriverResult } from "../driver.ts";
import {
  noteSchemaMismatch,
  noticeUnfetchedPages,
  refuseNonData,
  refuseNotOk,
  refuseSignInPage,
} from "./check-reply.ts";
import { fetchPages } from "./pages.ts";
import { fetchPage } from "./reply.ts";
import { buildRequest } from "./request.ts";

export async function callHttp(http: Http, call: Call): Promise<DriverResult> {
  const request = await buildRequest(http, call);
  const started = performance.now();
  const page = http.paginate
    ? await fetchPages(request, http, http.paginate, call)
    : { ...(await fetchPage(request, http, call)), partial: false };
  const duration_ms = Math.round(performance.now() - started);
  refuseSignInPage(request, page, call);
  refuseNonData(page, call);
  refuseNotOk(page, call);
  if (!http.paginate) noticeUnfetchedPages(page, call);
  await noteSchemaMismatch(page.result, call);
  const { result, status, headers, url, partial } = page;
  return { result, response: { status, headers, url: url.href, duration_ms, partial } };
}
