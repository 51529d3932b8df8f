// Fills in a manifest's `http` section with a call's arguments, and encodes the body.

import { buffer } from "node:stream/consumers";
import { isBlob } from "../../core/blob.ts";
import { isFields, toJson, toText, type Value } from "../../core/value.ts";
import type { Http } from "../../plan/capability.ts";
import { buildUrl, encodeFields, methodOf } from "../../plan/url.ts";
import type { Call } from "../driver.ts";
import { authorizationFor } from "./auth.ts";
import type { Request } from "./exchange.ts";
import { parseUrl } from "./send.ts";

interface RequestBody {
  content: NonNullable<Request["body"]>;
  type: string;
  length: number;
}

const fromText = (text: string, type: string): RequestBody => ({
  content: Buffer.from(text),
  type,
  length: Buffer.byteLength(text),
});

export async function buildRequest(http: Http, call: Call): Promise<Request> {
  const filler = call.session.filler(call);
  const url = parseUrl(buildUrl(http, filler).url);
  call.session.guard.host(url);
  const given = filler.fill(http.headers ?? null);
  const headers = Object.fromEntries(
    Object.entries(isFields(given) ? given : {}).flatMap(([name, value]) =>
      value === null ? [] : [[name.toLowerCase(), [value].flat().map(toText).join(",")]],
    ),
  );
  if (http.auth && !headers.authorization) {
    Object.assign(headers, await authorizationFor(filler.fill(http.auth as Value) as typeof http.auth, call));
  }
  const request = { method: methodOf(http, filler), url, headers };
  const value = filler.fill(http.body ?? null);
  if (value === null) return request;

  const encoding = http.encoding ?? (headers["content-type"]?.includes("x-www-form-urlencoded") ? "form" : undefined);
  const { content, type, length } = await encodeBody(value, { ...http, encoding }, call);
  // Only the encoder knows a multipart body's boundary.
  if (encoding === "multipart" || !headers["content-type"]) headers["content-type"] = type;
  headers["content-length"] = String(length);
  return { ...request, body: content };
}

async function encodeBody(given: Value, { encoding, styles }: Http, call: Call): Promise<RequestBody> {
  const { blobs } = call.session;
  if (encoding === "multipart") return multipart(given, styles, call);
  if (isBlob(given) && (!encoding || encoding === "text" || (encoding === "json" && given.parse === "json"))) {
    const type = { json: "application/json", binary: "application/octet-stream" }[given.parse];
    return {
      content: () => blobs.read(given),
      type: type ?? "text/plain; charset=utf-8",
      length: await blobs.measure(given),
    };
  }
  const value = blobs.loadAll(given);
  if (encoding === "form") return fromText(encodeFields(value, styles), "application/x-www-form-urlencoded");
  const isText = encoding ? encoding === "text" : typeof value === "string";
  return isText ? fromText(toText(value), "text/plain; charset=utf-8") : fromText(toJson(value), "application/json");
}

/** A field is a file when it is a blob, or `{ filename, content, type? }`. With `filename: false` it is only typed. */
async function multipart(fields: Value, styles: Http["styles"], { session }: Call): Promise<RequestBody> {
  const form = new FormData();
  for (const [name, field] of Object.entries(isFields(fields) ? fields : {})) {
    if (styles?.[name]?.style === "deepObject") {
      for (const pair of new URLSearchParams(encodeFields({ [name]: field }, styles))) form.append(...pair);
      continue;
    }
    for (const part of [field].flat()) {
      const { filename, content = null, type } = isFields(part) && "filename" in part ? part : { content: part };
      if (content === null) continue;
      const data = isBlob(content) ? await buffer(session.blobs.read(content)) : toText(content);
      const sentName = filename === false ? "" : toText(filename) || name;
      if (typeof data === "string" && filename === undefined) form.append(name, data);
      else form.append(name, new Blob([data], { type: toText(type) }), sentName);
    }
  }
  const encoded = new Response(form);
  const content = new Uint8Array(await encoded.arrayBuffer());
  return { content, type: encoded.headers.get("content-type") ?? "", length: content.length };
}
