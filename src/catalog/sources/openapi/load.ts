import { fileURLToPath, pathToFileURL } from "node:url";
import { Guard } from "../../../drivers/guard.ts";
import { connectionFailure, parseUrl, send } from "../../../drivers/http/send.ts";
import { BehestError } from "../../../errors.ts";
import { isFields, toText, type Value } from "../../../expression/value.ts";
import { parseDocument, readDocument } from "../../../home/documents.ts";
import type { Home } from "../../../home/home.ts";
import { LIMITS } from "../../../plan/limits.ts";
import { Spec } from "./spec.ts";

const TIMEOUT_MS = 60_000;
const MAX_DOCUMENTS = 5000;

export const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);

export async function loadSpec(location: string, home: Home, followsReferences: boolean): Promise<Spec> {
  const { document, url } = await read(isUrl(location) ? parseUrl(location) : pathToFileURL(location), home);
  const version = isFields(document) ? toText(document.openapi ?? document.swagger ?? document.swaggerVersion) : "";
  if (!isFields(document) || !/^[23](\.|$)/.test(version)) {
    const what = version ? `is of version ${version}` : "has no `openapi` or `swagger` version";
    throw new BehestError("validation_error", `${location} ${what}, and behest reads OpenAPI 3 and Swagger 2.`, {
      suggestion: "Give the JSON or YAML document itself, not the page that shows it.",
    });
  }
  const spec = new Spec(document, url);
  if (followsReferences) await readOthers(spec, home);
  return spec;
}

async function readOthers(spec: Spec, home: Home): Promise<void> {
  const wanted = new Set<string>();
  const anchor = (value: Value, base: URL): void => {
    if (typeof value !== "object" || value === null) return;
    for (const part of Object.values(value)) anchor(part, base);
    if (!isFields(value) || typeof value.$ref !== "string" || !URL.canParse(value.$ref, base.href)) return;
    const { href, protocol } = new URL(value.$ref, base);
    value.$ref = href;
    // A document from the network has no business with local files.
    if (protocol !== "file:" || base.protocol === "file:") wanted.add(href.split("#", 1)[0] as string);
  };
  anchor(spec.root, spec.url);
  for (const href of wanted) {
    if (href === spec.url.href) continue;
    if (spec.others.size === MAX_DOCUMENTS) {
      throw new BehestError("validation_error", `It refers to more than ${MAX_DOCUMENTS} documents.`, {
        suggestion: "Bundle them into one first.",
      });
    }
    const { document, url } = await read(new URL(href), home).catch((error: Error) => {
      home.notify(error.message);
      return { document: null, url: spec.url };
    });
    anchor(document, url);
    spec.others.set(href, document);
  }
}

async function read(url: URL, home: Home): Promise<{ document: Value; url: URL }> {
  if (url.protocol === "file:") return { document: readDocument(fileURLToPath(url)), url };
  const guard = new Guard({ home, cwd: home.path, actor: { name: "import", surface: "library", agent: false } });
  const request = {
    method: "GET",
    url: parseUrl(url.href),
    headers: { accept: "application/json, application/yaml, */*" },
  };
  const reply = await send(request, {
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
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  if (/^\s*</.test(text)) throw refuse("is a web page");
  return { document: parseDocument(text, url.href), url: reply.url };
}
