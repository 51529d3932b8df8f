import { createHash } from "node:crypto";
import type { Behest } from "../../behest.ts";
import { foldersOf } from "../../catalog/folders.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, isFields, mapValues, own, toJson, type Value } from "../../core/value.ts";
import { matchesWildcard } from "../../core/wildcard.ts";
import { type Capability, namespaceOf } from "../../plan/capability.ts";
import { isRequired } from "../../plan/inputs.ts";
import { visibleTo } from "../../policy/roles.ts";
import { stampsIn } from "../../store/catalog.ts";
import type { Database } from "../../store/database.ts";
import { callResult, type Listing, type Tool } from "./tools.ts";

/** The strictest hosts take no longer name, and no dots. */
const NAME_LENGTH = 64;
const WATCH_MS = 1000;

/** Any other keyword is behest's own, or makes some host reject the whole list of tools. behest still enforces it. */
const PORTABLE_KEYWORDS = [
  "type",
  "description",
  "enum",
  "const",
  "default",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
];

function portable(schema: Value | undefined): Fields {
  if (!isFields(schema)) return {};
  const { type, items, properties, required, anyOf = schema.oneOf } = schema;
  const kept: Fields = Object.fromEntries(
    Object.entries(schema).filter(([keyword]) => PORTABLE_KEYWORDS.includes(keyword)),
  );
  if ([type].flat().includes("array")) kept.items = portable(items);
  if (Array.isArray(anyOf)) kept.anyOf = anyOf.map(portable);
  if (isFields(properties)) {
    kept.properties = mapValues(properties, portable);
    if (Array.isArray(required)) kept.required = required.filter((name) => Object.hasOwn(properties, String(name)));
  }
  // The SDK cannot serialize a bigint, so the round trip turns any into a number.
  return JSON.parse(toJson(kept));
}

const isIn = (patterns: string[], id: string): boolean => patterns.some((pattern) => matchesWildcard(pattern, id));

function patternsOf({ context }: Behest, profile: string): string[] {
  const { profiles = {} } = context.home.config;
  const patterns = own(profiles, profile);
  if (patterns) return patterns;
  const names = Object.keys(profiles);
  throw new BehestError("config_error", `There is no profile ${profile}.`, {
    suggestion: names.length > 0 ? suggest(profile, names) : "Define it under `profiles` in config.yaml.",
  });
}

/** The ids in a profile, by their tools' names. Ids that would share a name all get a suffix, so none inherits another's. */
async function namesIn(behest: Behest, profile: string): Promise<Map<string, string>> {
  const summaries = await behest.list();
  const patterns = patternsOf(behest, profile);
  const ids = summaries.map(({ id }) => id).filter((id) => isIn(patterns, id));
  const plain = (id: string) => id.replaceAll(".", "_");
  const uses = new Map<string, number>();
  for (const name of ids.map(plain)) uses.set(name, (uses.get(name) ?? 0) + 1);
  const suffixed = (id: string) =>
    `${plain(id).slice(0, NAME_LENGTH - 9)}_${createHash("sha256").update(id).digest("hex").slice(0, 8)}`;
  return new Map(
    ids.map((id) => [id.length > NAME_LENGTH || uses.get(plain(id)) !== 1 ? suffixed(id) : plain(id), id]),
  );
}

async function listing({ context }: Behest, name: string, capability: Capability): Promise<Listing> {
  const { id, effect, idempotent } = capability;
  // The list goes to an agent, whoever started the server.
  const agent = { ...context, actor: { ...context.actor, agent: true } };
  const written = { description: capability.description, inputs: capability.inputs };
  const { description, inputs } = await visibleTo(agent, written, namespaceOf(id));
  const required = Object.entries(inputs).flatMap(([name, input]) => (isRequired(input) ? name : []));
  return {
    name,
    description: description || id,
    inputSchema: { ...portable({ properties: inputs as Fields, required }), type: "object" },
    annotations: {
      readOnlyHint: effect === "read",
      destructiveHint: effect !== "read" && effect !== "write",
      idempotentHint: idempotent,
    },
  };
}

/** A profile's capabilities as tools. */
export class Profile {
  #ids = new Map<string, string>();

  constructor(
    readonly behest: Behest,
    readonly name: string,
  ) {}

  async list(): Promise<Listing[]> {
    const { behest } = this;
    const { catalog } = behest.context;
    this.#ids = await namesIn(behest, this.name);
    const listings = [...this.#ids].flatMap(([name, id]) => {
      const capability = catalog.get(id);
      return capability && catalog.isAvailable(capability) ? listing(behest, name, capability) : [];
    });
    return Promise.all(listings);
  }

  /** Listing a large catalogue takes longer than a call, so a name keeps its id for as long as that is on offer. */
  async find(name: string): Promise<Tool["call"] | undefined> {
    const { catalog } = this.behest.context;
    await catalog.refresh();
    const known = this.#ids.get(name);
    if (!(known && catalog.get(known) && isIn(patternsOf(this.behest, this.name), known)))
      this.#ids = await namesIn(this.behest, this.name);
    const id = this.#ids.get(name);
    if (!id) return undefined;
    return async ({ behest, run }, args) => callResult(behest, await run((observer) => behest.run(id, args, observer)));
  }
}

/** Throws if `config.yaml` has no such profile. */
export async function openProfile(behest: Behest, name: string): Promise<Profile> {
  await behest.context.catalog.refresh();
  patternsOf(behest, name);
  return new Profile(behest, name);
}

/** Calls back when the home's manifests, sources or settings have changed. Gives the function that stops it. */
export function watchCatalog({ context: { catalog, home } }: Behest, onChange: () => void): () => void {
  const stampsOf = (db?: Database) => db && foldersOf(home).map(({ name }) => [...stampsIn(db, name)]);
  const stamp = () => toJson([home.config, stampsOf(home.db), stampsOf(catalog.projectCache)]);
  const attempt = () => {
    try {
      return stamp();
    } catch (error) {
      return messageOf(error);
    }
  };
  let known = attempt();
  const timer = setInterval(async () => {
    const latest = await catalog.refresh().then(attempt, () => known);
    if (latest !== known) onChange();
    known = latest;
  }, WATCH_MS).unref();
  return () => clearInterval(timer);
}
