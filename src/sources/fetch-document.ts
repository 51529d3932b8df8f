import { fileURLToPath } from "node:url";
import { BehestError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { Value } from "../core/value.ts";
import { connectionFailure } from "../drivers/http/exchange.ts";
import { parseUrl, send } from "../drivers/http/send.ts";
import { loadDocumentText, parseDocument } from "../home/documents.ts";
import { decodeText } from "../home/encoding.ts";
import type { Home } from "../home/home.ts";
import { Guard } from "../policy/guard.ts";

const TIMEOUT_MS = 60_000;

/** A JSON or YAML document from a `file:` or web address, with the address that it came from in the end. */
export async function readFrom(url: URL, home: Home): Promise<{ document: Value; url: URL }> {
  if (url.protocol === "file:") {
    const file = fileURLToPath(url);
    return { document: parseDocument(await loadDocumentText(file), file), url };
  }
  const guard = new Guard({ home, cwd: home.path, actor: { name: "import", surface: "library", agent: false } });
  const request = {
    method: "GET",
    url: parseUrl(url.href),
    headers: { accept: "application/json, application/yaml, */*" },
  };
  const reply = await send(request, {
    home,
    signal: AbortSignal.timeout(TIMEOUT_MS),
    check: (address) => guard.host(address),
  });
  const refuse = (problem: string) =>
    new BehestError("integration_error", `${url.origin}${url.pathname} ${problem}.`, {
      suggestion: "Give the address of the JSON or YAML document, or download it and give the file.",
    });
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    if (reply.status !== 200) throw refuse(`answered ${reply.status} ${reply.statusText}`);
    for await (const chunk of reply.body) {
      size += chunk.length;
      if (size > LIMITS.file_bytes) throw refuse(`is larger than ${LIMITS.file_bytes / 2 ** 20} MB`);
      chunks.push(chunk);
    }
  } catch (error) {
    reply.body.destroy();
    throw connectionFailure(url, error, true);
  }
  const { text } = await decodeText(Buffer.concat(chunks), url.origin + url.pathname);
  if (/^\s*</.test(text)) throw refuse("is a web page");
  return { document: parseDocument(text, url.origin + url.pathname), url: reply.url };
}
