import { BehestError } from "../../core/errors.ts";
import { type Fields, mapValues, toJson } from "../../core/value.ts";
import { storeSecrets } from "../../home/dotenv.ts";
import { writePrivate } from "../../home/files.ts";
import { expandPath } from "../../home/paths.ts";
import { SecretExtractor, toTemplate } from "../../secrets/extract.ts";
import { type ImportReport, isUrl, requireName } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import type { OpenapiInputs } from "../table/openapi.ts";
import * as sources from "./sources.ts";

function locationOf(context: Context, { name, location, document }: OpenapiInputs["add"]): string {
  if (location && !document) return isUrl(location) ? location : expandPath(location, context.cwd);
  if (location || !document) {
    throw new BehestError("invalid_argument", "A spec has either a `url` or a `document`.", {
      suggestion: "Give one.",
    });
  }
  const file = sources.keptDocument(context, name);
  writePrivate(file, toJson(document));
  return file;
}

/** A credential that is written in a header moves to `.env`, once the import has succeeded. */
export async function add(context: Context, input: OpenapiInputs["add"]): Promise<ImportReport> {
  const { name, base_url, max_pages, external_refs } = input;
  requireName(name);
  const extractor = new SecretExtractor(context.home, `OPENAPI_${name}`);
  const withoutSecret = (value: string, header: string) =>
    value.includes("${{") ? value : toTemplate(extractor.named(header, value));
  const headers = input.headers && mapValues(input.headers, withoutSecret);
  const given = Object.entries({ base_url, headers, max_pages, external_refs });
  const options: Fields = Object.fromEntries(given.flatMap(([option, value]) => (value ? [[option, value]] : [])));

  const report = await sources.add(context, {
    source: { name, kind: "openapi", location: locationOf(context, input), options },
  });
  storeSecrets(context.home, extractor.secrets);
  return report;
}
