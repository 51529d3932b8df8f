import * as z from "zod";
import { type Fields, mapValues, type Value } from "../../../core/value.ts";
import { asTemplate, mapTexts } from "../../../expression/template.ts";
import type { CapabilityDefinition, Parser } from "../../../plan/capability.ts";
import { effectOfMethod, inputSource } from "../../source.ts";
import { toCommand } from "../command-line.ts";
import { looseText, unsupported, value } from "../format.ts";
import { asText } from "./filters.ts";
import { PLACEHOLDER, soleExpression, translateTemplate } from "./templates.ts";
import { translate, type UnicliScope } from "./translate.ts";

const fields = z.record(z.string(), value).nullish();

const fetchShape = z.object({
  url: z.string(),
  method: z.string().toUpperCase().default("GET"),
  params: fields,
  headers: fields,
  body: value.optional(),
  retry: z.int().optional(),
  backoff: z.number().optional(),
});

const ENCODED = /^(.*)\|\s*urlencode\s*$|^\s*encodeURIComponent\(([^()]*)\)\s*$/s;

/** Uni-CLI pastes values into a URL, and adapters encode some themselves. Here every value is encoded, once. */
function toAddress(written: string, scope: UnicliScope): { url: string; slashes: boolean } {
  let slashes = true;
  const url = written.replace(PLACEHOLDER, (whole, source: string, at: number) => {
    if (source.trim() === "base") return JSON.parse(scope.names.base ?? '""');
    if (/["'`][?&][\w-]+=/.test(source)) unsupported("an expression writes part of its URL's query");
    const [, filtered, called] = ENCODED.exec(source) ?? [];
    const plain = filtered ?? called;
    // An address inside another is also encoded as one part, as in `https://reader.example/${{ args.url }}`.
    const isOnePart = plain !== undefined || /^\s*args\.ur[il]\s*$/.test(source);
    if (isOnePart && !written.slice(0, at).replace(PLACEHOLDER, "").includes("?")) slashes = false;
    return plain ? asTemplate(plain) : whole;
  });
  return { url: translateTemplate(url, scope), slashes };
}

export function toRequest(config: Value, scope: UnicliScope, parse: Parser): CapabilityDefinition {
  const { url, method, params, headers, body, retry = 0, backoff } = fetchShape.parse(config);
  const convert = <T extends Value>(template: T | null | undefined) =>
    template ? (mapTexts(template, (text) => translateTemplate(text, scope)) as T) : undefined;
  const effect = effectOfMethod(method);
  const http = {
    method,
    ...toAddress(url, scope),
    query: convert<Fields>(params),
    headers: convert<Fields>(headers),
    body: convert(body),
    parse,
  };
  return { effect, http, retry: retry > 1 && effect === "read" ? { attempts: retry, backoff } : undefined };
}

const execShape = z.object({
  command: z.string(),
  args: z.array(looseText).default([]),
  parse: z.string().default("lines"),
  timeout: z.number().optional().catch(undefined),
  env: z.record(z.string(), looseText).optional(),
  stdin: looseText.optional(),
  output_file: z.string().optional(),
});

/** Adapters write `flag ? "--flag" : ""` to mean no argument. One that is a flag's value keeps its place. */
function toArgument(written: string, before: string, scope: UnicliScope): string {
  const whole = soleExpression(written);
  if (!whole) return translateTemplate(written, scope);
  const source = translate(whole, scope);
  const input = Object.entries(scope.inputs).find(([name]) => inputSource(name) === source)?.[1];
  if (input && !input.optional && input.default !== "") return asTemplate(source);
  const isValue = /^--?[\w:-]+$/.test(before) && !/["'`]-/.test(whole);
  return asTemplate(isValue && input ? `${source} ?? ""` : `${asText(source)} || null`);
}

export function toProcess(config: Value, scope: UnicliScope, install?: string): CapabilityDefinition {
  const { command, args, parse, timeout, env, stdin, output_file } = execShape.parse(config);
  const convert = (text: string): string => translateTemplate(text, scope);
  const exec = {
    argv: [convert(command), ...args.map((arg, at) => toArgument(arg, args[at - 1] ?? "", scope))],
    parse: /^(json|jsonl|csv|lines)$/.test(parse) ? (parse as Parser) : "text",
    env: env && mapValues(env, convert),
    stdin: stdin && convert(stdin),
  };
  const rows = parse === "lines" ? asTemplate("result.filter(Boolean).map(line => ({ line }))") : undefined;
  return {
    ...toCommand(exec, install),
    timeout: timeout ? `${timeout}ms` : undefined,
    select: output_file ? { file: convert(output_file) } : rows,
  };
}
