// Reads xcli's commands. Each is a shell string or an HTTP request, with `{{name}}` placeholders.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { isFields, mapValues, parseJson, toText } from "../../core/value.ts";
import { asTemplate, mapTexts, references } from "../../expression/template.ts";
import { readDocument } from "../../home/documents.ts";
import type { CapabilityDefinition, Manifest } from "../../plan/capability.ts";
import type { Inputs } from "../../plan/inputs.ts";
import { effectOfMethod, inputSource, type Skipped, toName } from "../source.ts";
import { tryConvert } from "../try-convert.ts";
import { type PlaceholderValue, splitCommand, toCommand } from "./command-line.ts";
import {
  convertPlaceholders,
  inputName,
  looseText,
  optionalText,
  type PluginFormat,
  parameterShape,
  toInput,
  unsupported,
  value,
} from "./format.ts";

const PLACEHOLDER = /\{\{\s*([\w-]+)\s*\}\}/g;

const curlShape = z.object({
  method: z.string().default("GET"),
  url: z.string(),
  headers: z.record(z.string(), looseText).nullish(),
  body: value.optional(),
});

const commandShape = z.object({
  description: optionalText,
  params: z.array(parameterShape.extend({ name: looseText, short: looseText.optional() })).nullish(),
  command: z.string().optional(),
  curl: curlShape.optional(),
  output: z
    .object({
      columns: z.array(z.object({ header: looseText, field: looseText, width: z.number().optional() })).optional(),
      digest: z.array(z.object({ label: looseText, field: looseText })).optional(),
    })
    .nullish(),
});

function toRequest({ method, url, headers, body }: z.infer<typeof curlShape>, inputs: Inputs): CapabilityDefinition {
  const convert = (text: string): string =>
    convertPlaceholders(text, PLACEHOLDER, (name) =>
      Object.hasOwn(inputs, name) ? inputSource(name) : unsupported(`there is no parameter ${name}`),
    );
  // A header whose placeholder has no value is left out.
  const convertHeader = (text: string): string => {
    const mayLack = references(convert(text)).flatMap(([, name = ""]) =>
      inputs[name]?.optional ? inputSource(name) : [],
    );
    const parts = text.split(PLACEHOLDER).map((part, at) => (at % 2 ? inputSource(part) : JSON.stringify(part)));
    return mayLack.length > 0
      ? asTemplate(`[${mayLack}].some(x => [null, ""].includes(x)) ? null : [${parts}].join("")`)
      : convert(text);
  };
  // The query is kept as fields where it can be, so that a parameter with no value is left out of it.
  const [address = "", search = ""] = url.split(/\?(.*)/s);
  const pairs = [...new URLSearchParams(search)];
  const hasDistinctNames = new Set(pairs.map(([name]) => name)).size === pairs.length;
  const hasComputedOrBareName = /(^|&)[^=&]*(\{\{|&|$)/.test(search);
  const asFields = hasDistinctNames && !hasComputedOrBareName;
  const http = {
    method: method.toUpperCase(),
    url: convert(asFields ? address : url),
    query: asFields ? mapValues(Object.fromEntries(pairs), convert) : undefined,
    slashes: true,
    headers: mapValues(headers ?? {}, convertHeader),
    body: body === undefined ? undefined : mapTexts(typeof body === "string" ? jsonBody(body) : body, convert),
  };
  return { effect: effectOfMethod(method), http };
}

const STRING_OR_BARE_PLACEHOLDER = /"(?:\\.|[^"\\])*"|(\{\{\s*[\w-]+\s*\}\})/g;

/** A body that is written as JSON text. A placeholder outside any string is put in quotes, so that the text parses. */
function jsonBody(text: string) {
  try {
    return parseJson(text.replace(STRING_OR_BARE_PLACEHOLDER, (token, bare) => (bare ? `"${bare}"` : token)));
  } catch {
    return unsupported("its body is text that is not JSON, so values cannot be encoded for it");
  }
}

function toCapability(document: unknown): CapabilityDefinition {
  const { description, params, command, curl, output } = commandShape.parse(document);
  const inputs = Object.fromEntries((params ?? []).map((param) => [inputName(param.name), toInput(param)]));
  const shared = { description, inputs, display: output ?? undefined };
  if (curl) return { ...shared, ...toRequest(curl, inputs) };
  const fill = (written: string): PlaceholderValue | undefined => {
    const plain = params?.find(({ name }) => name === written);
    const param = plain ?? params?.find(({ name }) => `${name}_flag` === written);
    if (!param) return undefined;
    const flag = param.short ? `-${param.short}` : `--${param.name}`;
    return { source: inputSource(inputName(param.name)), flag: plain ? undefined : flag };
  };
  const exec = splitCommand(command ?? unsupported("it has neither `command` nor `curl`"), PLACEHOLDER, fill);
  return { ...shared, ...toCommand({ ...exec, parse: output ? "auto" : "text" }) };
}

/** One command, in `DOMAIN/COMMAND/config.yaml`. */
export const xcli: PluginFormat = (document, file) => {
  if (document.type !== "cli" && document.type !== "curl") return undefined;
  const folder = dirname(dirname(file));
  const descriptor = join(folder, "config.yaml");
  const domain = existsSync(descriptor) ? readDocument(descriptor) : null;
  const about = isFields(domain) ? domain : {};
  const namespace = toName(toText(about.name) || basename(folder));
  const name = toName(toText(document.name) || basename(dirname(file)));
  const manifests: Manifest[] = [];
  const skipped: Skipped[] = [];
  tryConvert(skipped, `${namespace}.${name}`, () => {
    manifests.push({
      namespace,
      description: toText(about.description),
      capabilities: { [name]: toCapability(document) },
    });
  });
  return [{ name: namespace, manifests, skipped }];
};
