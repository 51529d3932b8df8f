import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../../../src/store/ids.ts";
import { appendEvents, insertJob, readEvents, readJobRow, summaryOf } from "../../../src/store/jobs.ts";

const VERBS = "list show create update delete export import restart archive search".split(" ");
const NOUNS = `order invoice user ticket container image volume bucket secret release branch comment message channel
  event record table backup certificate domain alert metric project task file report payment device route`.split(/\s+/);
const PLACES = "account cluster workspace region repository team store network queue database calendar".split(" ");

const pick = (words, number) => words[number % words.length];

/** Few words, so that each is in many descriptions: that is the hard case for search. */
function capability(number) {
  const [verb, noun, place] = [VERBS, NOUNS, PLACES].map((words) => pick(words, number));
  const definition = {
    description: `${verb} each ${noun} of the ${place}, by name or by ${pick(NOUNS, number >> 3)}`,
    effect: ["list", "show", "search"].includes(verb) ? "read" : "write",
    inputs: {
      name: { type: "string", description: `The ${noun}'s name` },
      limit: { type: "integer", default: 20, description: "How many to take" },
    },
    exec: { argv: ["echo", noun, verb, "${{ inputs.name }}", { flag: "--limit", value: "${{ inputs.limit }}" }] },
  };
  return [`${noun}.${verb}`, definition];
}

/** Installs plugins of five capabilities each, numbered `from` up to `to`. */
export function addPlugins(behest, from, to) {
  const plugins = Array.from({ length: to - from }, (_, index) => {
    const number = from + index;
    const capabilities = Object.fromEntries([0, 1, 2, 3, 4].map((offset) => capability(number * 5 + offset)));
    const namespace = `tool${number}`;
    return {
      source: { name: namespace, kind: "plugin", location: namespace },
      imported: { manifests: [{ namespace, description: `Tool ${number}`, capabilities }], skipped: [] },
    };
  });
  return behest.sources.save(plugins);
}

/** Writes a manifest whose `NAMESPACE.say` wraps `echo`. */
export function addEcho(home, namespace) {
  const manifest = `namespace: ${namespace}
capabilities:
  say:
    description: Say something
    effect: read
    inputs: { text: { type: string } }
    exec: { argv: [echo, "\${{ inputs.text }}"] }
`;
  mkdirSync(join(home, "capabilities"), { recursive: true });
  writeFileSync(join(home, "capabilities", `${namespace}.yaml`), manifest);
}

/** Stores a real job over again under new ids, which is much quicker than running it so often. */
export function multiplyJob(db, id, times) {
  const row = readJobRow(db, id);
  const events = readEvents(db, row);
  db.transaction(() => {
    for (let copy = 0; copy < times; copy++) {
      const job_id = newId();
      const added = insertJob(db, { ...summaryOf(row), id: job_id }, ["text.count"], null);
      appendEvents(
        db,
        added,
        events.map((event) => ({ ...event, job_id })),
      );
    }
  });
}
