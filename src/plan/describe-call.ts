import { type Fields, toJson, toText, type Value } from "../core/value.ts";
import { withDefaults } from "./arguments.ts";
import { buildArgv, quoteWord } from "./argv.ts";
import type { Capability, Exec, Http } from "./capability.ts";
import { type Filler, previewFiller, withoutBlobs } from "./fill-templates.ts";
import { withFormat } from "./formatted-arguments.ts";
import { buildUrl, hostOf, methodOf } from "./url.ts";

/** What a call will do, for review and for the log. It is built by the code that builds the call itself. */
export function describeCall(capability: Capability, args: Fields, unknown?: Set<string>): string {
  const { id, exec, http, mcp } = capability;
  if (!exec && !http) {
    if (mcp) return `mcp ${mcp.tool} ${toJson(withoutBlobs(args))}`;
    return [id, ...Object.entries(withoutBlobs(args)).map(([name, value]) => `${name}=${showArgument(value)}`)].join(
      " ",
    );
  }
  const filler = previewFiller(capability, withDefaults(capability.inputs, args), unknown);
  return exec ? describeExec(exec, filler) : describeHttp(http as Http, filler);
}

const showArgument = (value: Value): string => (typeof value === "string" ? quoteWord(value) : toJson(value));

function describeExec(exec: Exec, filler: Filler): string {
  const [cwd, stdin] = [filler.fill(exec.cwd ?? null), filler.fill(exec.stdin ?? null)];
  const env = Object.entries(filler.fill(exec.env ?? {}) as Fields);
  return [
    ...(cwd === null || cwd === "." ? [] : ["cd", quoteWord(toText(cwd)), "&&"]),
    ...env.map(([name, value]) => `${name}=${quoteWord(toText(value))}`),
    ...buildArgv(exec, filler).map(quoteWord),
    ...(stdin === null ? [] : ["<<<", quoteWord(toText(stdin))]),
  ].join(" ");
}

function describeHttp(http: Http, filler: Filler): string {
  const url = buildUrl(http, filler).url.replace(
    /%E2%80%B9(?:(?!%E2%80%B9)[\w%.!~*'()-])*?%E2%80%BA/g,
    (placeholder) => new URLSearchParams(`=${placeholder}`).get("") as string,
  );
  return `${methodOf(http, filler)} ${url} ${toText(filler.fill(http.body ?? null))}`.trimEnd();
}

const addressed = new WeakMap<object, boolean>();

/** Whether `format: uri` is anywhere in a schema. A long plan asks this of the same few again and again. */
function takesAddress(schema: object): boolean {
  if (!addressed.has(schema)) addressed.set(schema, toJson(schema).includes('"format":"uri"'));
  return addressed.get(schema) as boolean;
}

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
