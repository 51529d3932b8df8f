import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { isBlob } from "../core/blob.ts";
import { CallFailure } from "../core/call-failure.ts";
import { toText } from "../core/value.ts";
import { fetchPage } from "../drivers/http/reply.ts";
import { parseUrl } from "../drivers/http/send.ts";
import { readPage } from "../formats/html.ts";
import { decoderForCharset, decodeText, noticeOfGuess } from "../home/encoding.ts";
import type { Builtin, BuiltinCall } from "./builtin.ts";

const MAX_PAGE_BYTES = 16 * 2 ** 20;

export const extract: Builtin<"web.extract"> = async (call) => {
  const { url, type, text } = await download(call);
  if (!/html/i.test(type)) return { url, title: "", markdown: text };
  return { url, ...readPage(text, url, call.args.selector) };
};

async function download(call: BuiltinCall<"web.extract">) {
  const headers = { accept: "text/html, text/*;q=0.9, */*;q=0.1" };
  const request = { method: "GET", url: parseUrl(call.args.url), headers };
  const { result, ...reply } = await fetchPage(request, { parse: "text" }, call);
  const url = reply.url.href;
  const type = reply.headers["content-type"] ?? "text/html";
  const refuse = (reason: string) =>
    new CallFailure(`${url} is ${reason}.`, { suggestion: "Fetch it with http.get, and save it with fs.write." });
  if (!/^text\/|html|xml|json/i.test(type)) throw refuse(`${type}, not a page`);
  if (!isBlob(result)) return { url, type, text: toText(result) };
  if (result.bytes > MAX_PAGE_BYTES) throw refuse("larger than 16 MB");
  // The page comes as a blob if it is large, or if it is not UTF-8 and its headers do not say so.
  return { url, type, text: await decodePage(await buffer(call.session.blobs.read(result)), url, call) };
}

async function decodePage(bytes: Buffer, url: string, { log }: BuiltinCall<"web.extract">): Promise<string> {
  const declared = /<meta[^>]+charset=["']?([\w-]+)/i.exec(bytes.toString("latin1", 0, 4096))?.[1];
  if (declared && !isUtf8(bytes)) {
    const decode = await decoderForCharset(declared, url);
    return decode(bytes) + decode();
  }
  const { text, encoding } = await decodeText(bytes, url);
  const notice = noticeOfGuess(encoding, url);
  if (notice) log("notice", notice);
  return text;
}
