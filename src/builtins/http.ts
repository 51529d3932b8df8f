import { basename } from "node:path";
import { CallFailure } from "../core/call-failure.ts";
import type { Call } from "../drivers/driver.ts";
import { checkAddress } from "../drivers/http/reply.ts";
import { parseUrl, send } from "../drivers/http/send.ts";
import type { BuiltinCall, CallWith } from "./builtin.ts";
import { diskOf } from "./files/disk.ts";

function get(call: CallWith<{ url: string }>, signal: AbortSignal) {
  const request = { method: "GET", url: parseUrl(call.args.url), headers: {} };
  // Like curl, a download keeps the bytes that were sent, even if the server labels them as compressed.
  const check = (url: URL, from?: URL) => checkAddress(call as Call, url, from);
  return send(request, { home: call.session.home, signal, check, keepsCompression: true });
}

/** If the server is down, the step still succeeds, and its output says so. */
export async function check(call: BuiltinCall<"http.check">) {
  const { url, seconds } = call.args;
  const started = performance.now();
  const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const outcome = await get(call, AbortSignal.any([call.signal, deadline])).then(
    ({ status, body }) => {
      body.destroy();
      return { ok: status < 400, status, error: null };
    },
    (error) => {
      if (!(error instanceof CallFailure) || call.signal.aborted) throw error;
      return { ok: false, status: null, error: deadline.aborted ? `No answer in ${seconds} s.` : error.message };
    },
  );
  return { url, ...outcome, ms: Math.round(performance.now() - started) };
}

/** The name comes from the address that the user gave, so that a server cannot choose it by a redirect or a header. */
function fileName(url: URL): string {
  const name = basename(decodeURIComponent(url.pathname));
  if (/^[^.~]/.test(name)) return name;
  throw new CallFailure(`${url.href} does not end in a file's name.`, { suggestion: "Give a `path`." });
}

export async function download(call: BuiltinCall<"http.download">) {
  const url = parseUrl(call.args.url);
  const path = call.session.guard.path(call.args.path ?? fileName(url));
  return diskOf(call).produceFile(call, path, async function* () {
    const { body, status, statusText } = await get(call, call.signal);
    if (status >= 300) {
      body.destroy();
      throw new CallFailure(`${url.origin}${url.pathname} answered ${status} ${statusText}.`, {
        suggestion: "Check the address.",
        retryable: status === 429 || status >= 500,
      });
    }
    yield* body;
  });
}
