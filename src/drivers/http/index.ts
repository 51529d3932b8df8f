import type { Http } from "../../plan/capability.ts";
import type { Call } from "../driver.ts";
import type { Outcome } from "../session.ts";
import { fetchPages } from "./pages.ts";
import { fetchPage } from "./reply.ts";
import { buildRequest } from "./request.ts";

export async function callHttp(http: Http, call: Call): Promise<Outcome> {
  const request = await buildRequest(http, call);
  const started = performance.now();
  const { result, status, headers, url, partial } = http.paginate
    ? await fetchPages(request, http, http.paginate, call)
    : { ...(await fetchPage(request, http, call)), partial: false };
  const duration_ms = Math.round(performance.now() - started);
  return { result, response: { status, headers, url: url.href, duration_ms, partial } };
}
