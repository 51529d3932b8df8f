import { pathToFileURL } from "node:url";
import { BehestError } from "../../core/errors.ts";
import { isFields, toText, type Value } from "../../core/value.ts";
import { parseUrl } from "../../drivers/http/send.ts";
import type { Home } from "../../home/home.ts";
import { withoutUrlCredentials } from "../../secrets/credentials.ts";
import { readFrom } from "../fetch-document.ts";
import { isUrl } from "../source.ts";
import { Spec } from "./spec.ts";

const MAX_DOCUMENTS = 5000;

export async function loadSpec(location: string, home: Home, followsReferences: boolean): Promise<Spec> {
  const { document, url } = await readFrom(isUrl(location) ? parseUrl(location) : pathToFileURL(location), home);
  const version = isFields(document) ? toText(document.openapi ?? document.swagger ?? document.swaggerVersion) : "";
  if (!isFields(document) || !/^[23](\.|$)/.test(version)) {
    const what = version ? `is of version ${version}` : "has no `openapi` or `swagger` version";
    throw new BehestError(
      "validation_error",
      `${withoutUrlCredentials(location)} ${what}, and behest reads OpenAPI 3 and Swagger 2.`,
      {
        suggestion: "Give the JSON or YAML document itself, not the page that shows it.",
      },
    );
  }
  const spec = new Spec(document, url);
  if (followsReferences) await readReferencedDocuments(spec, home);
  return spec;
}

/** Reads every document that a `$ref` leads to, and makes each `$ref` an absolute URL. */
async function readReferencedDocuments(spec: Spec, home: Home): Promise<void> {
  const wanted = new Set<string>();
  const resolveReferences = (value: Value, base: URL): void => {
    if (typeof value !== "object" || value === null) return;
    for (const part of Object.values(value)) resolveReferences(part, base);
    if (!isFields(value) || typeof value.$ref !== "string" || !URL.canParse(value.$ref, base.href)) return;
    const { href, protocol } = new URL(value.$ref, base);
    value.$ref = href;
    // A document from the network may not refer to local files.
    if (protocol !== "file:" || base.protocol === "file:") wanted.add(href.split("#", 1)[0] as string);
  };
  resolveReferences(spec.root, spec.url);
  for (const href of wanted) {
    if (href === spec.url.href) continue;
    if (spec.others.size === MAX_DOCUMENTS) {
      throw new BehestError("validation_error", `It refers to more than ${MAX_DOCUMENTS} documents.`, {
        suggestion: "Bundle them into one first.",
      });
    }
    const { document, url } = await readFrom(new URL(href), home).catch((error: Error) => {
      home.notify(error.message);
      return { document: null, url: spec.url };
    });
    resolveReferences(document, url);
    spec.others.set(href, document);
  }
}
