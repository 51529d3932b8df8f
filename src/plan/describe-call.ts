import { type Fields, isFields, toText, type Value } from "../core/value.ts";
import { shortenMarks } from "../secrets/marks.ts";
import { withDefaults } from "./arguments.ts";
import { buildArgv } from "./argv.ts";
import type { Capability, Exec, Http } from "./capability.ts";
import { type Filler, previewFiller, withoutBlobs } from "./fill-templates.ts";
import { hasFormat, withFormat } from "./formatted-arguments.ts";
import type { Inputs } from "./inputs.ts";
import { EXACT, type Notation, WITH_PLACEHOLDERS } from "./notation.ts";
import { describePaging } from "./paging.ts";
import { withoutPasswords } from "./passwords.ts";
import { buildUrl, hostOf, methodOf } from "./url.ts";

/** A ‹placeholder› or a mark, after it has been encoded as a part of a URL. */
const ENCODED_PLACEHOLDER = /%E2%80%B9(?:(?!%E2%80%B9)[\w%.!~*'()+-])*?%E2%80%BA/g;

/** What a call will do, for review and for the log. It is built by the code that builds the call itself. */
export function describeCall(capability: Capability, given: Fields, unknown?: Set<string>): string {
  const { id, inputs, exec, http, mcp } = capability;
  const notation = unknown?.size ? WITH_PLACEHOLDERS : EXACT;
  if (exec || http) {
    const filler = previewFiller(capability, toShow(inputs, withDefaults(inputs, given)), unknown);
    return exec ? describeExec(exec, filler, notation) : describeHttp(http as Http, filler, notation);
  }
  const args = toShow(inputs, withoutBlobs(given));
  if (mcp) return `mcp ${mcp.tool} ${notation.json(args)}`;
  const showArgument = (value: Value) => (typeof value === "string" ? notation.quote(value) : notation.json(value));
  const assignments = Object.entries(args).map(([name, value]) => `${name}=${showArgument(value)}`);
  return [id, ...assignments].join(" ");
}

/** What a call will do in plain words, if its capability has a `summary`. */
export function summarizeCall(capability: Capability, given: Fields, unknown?: Set<string>): string | undefined {
  const { inputs, summary } = capability;
  if (!summary) return undefined;
  const args = toShow(inputs, withDefaults(inputs, given));
  // A placeholder can be read as text. One that stands for a flag or a whole list would make the words wrong.
  const standsForText = (name: string) => typeof args[name] !== "string" || inputs[name]?.type === "string";
  if (![...(unknown ?? [])].every(standsForText)) return undefined;
  return toText(previewFiller(capability, args).fill(summary));
}

const toShow = (inputs: Inputs, args: Fields): Fields => withoutPasswords(inputs, shortenMarks(args) as Fields);

function describeExec(exec: Exec, filler: Filler, { quote }: Notation): string {
  const [cwd, stdin] = [filler.fill(exec.cwd ?? null), filler.fill(exec.stdin ?? null)];
  const assignments = [exec.env, exec.env_from].flatMap((template) => {
    const env = filler.fill(template ?? null) ?? {};
    // Variables that all come from an earlier step are one placeholder.
    if (!isFields(env)) return ["env", toText(env)];
    return Object.entries(env).map(([name, value]) => `${name}=${quote(toText(value))}`);
  });
  return [
    ...(cwd === null || cwd === "." ? [] : ["cd", quote(toText(cwd)), "&&"]),
    ...assignments,
    ...buildArgv(exec, filler).map(quote),
    ...(stdin === null ? [] : ["<<<", quote(toText(stdin))]),
  ].join(" ");
}

function describeHttp(http: Http, filler: Filler, { json }: Notation): string {
  const decode = (placeholder: string) => new URLSearchParams(`=${placeholder}`).get("") as string;
  const url = buildUrl(http, filler).url.replace(ENCODED_PLACEHOLDER, decode);
  const filled = filler.fill(http.body ?? null);
  const body = typeof filled === "object" && filled !== null ? json(filled) : toText(filled);
  return [methodOf(http, filler), url, body, describePaging(filler.capability, filler.args)].filter(Boolean).join(" ");
}

const takesAddress = (schema: object): boolean => hasFormat(schema, "uri");

/** The hosts that a call reaches and no manifest fixes; `*` stands for one that is not known yet. */
export function openAddresses(capability: Capability, args: Fields, unknown: Set<string> = new Set()): string[] {
  const { http, inputs } = capability;
  if (!http && !takesAddress(inputs)) return [];
  const given = withDefaults(inputs, args);
  if (http) {
    const { url, hostInputs } = buildUrl(http, previewFiller(capability, given, unknown));
    return hostInputs.length > 0 ? [knownHost(url)] : [];
  }
  const hosts = Object.entries(given).flatMap(([name, value]) => {
    // A placeholder may stand for a whole list or object that holds addresses.
    const mayHoldOne = unknown.has(name) && takesAddress(inputs[name] ?? {});
    if (mayHoldOne && (typeof value !== "string" || inputs[name]?.format !== "uri")) return "*";
    return withFormat(inputs, { [name]: value }, "uri").map(knownHost);
  });
  return [...new Set(hosts)];
}

/** A host is known once the text before the first placeholder has gone past it. */
function knownHost(url: string): string {
  const [known = ""] = url.split("‹", 1);
  return ((known === url || /\/\/[^/?#]+[/?#]/.test(known)) && hostOf(known)) || "*";
}
