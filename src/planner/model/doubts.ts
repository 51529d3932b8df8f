import { basename } from "node:path";
import { own, toJson, toText, type Value } from "../../core/value.ts";
import type { Lookup } from "../../plan/capability.ts";
import { defaultsToWorkingFolder } from "../../plan/inputs.ts";
import type { Doubt, PlanDefinition } from "../../plan/plan.ts";
import { valuesIn } from "../../search/request.ts";
import { type Literal, occurrences, termsOf } from "../literals.ts";
import { asksForRecurrence } from "../recurrence.ts";
import { frozenLiterals } from "../relative-time.ts";
import { namesAnId } from "./placeholders.ts";

/** The ids that the model may have made up. A word such as `me` is common knowledge, but `A17` or `order_id` is not. */
export function inventedIds({ steps }: PlanDefinition, literals: Literal[], said: string, lookup: Lookup): Doubt[] {
  return literals
    .filter(
      ({ kind, name = "", text }) => kind === "value" && namesAnId(name.replace(/s$/, "")) && /\d|[_ -]id$/i.test(text),
    )
    .filter(({ text, input }) => !occurrences(text, `${said} ${toJson([input?.enum, input?.default])}`, "i"))
    .map(({ place, text }) => ({
      place,
      message: `the id \`${text}\` is not in the request`,
      suggestion: "ask a question for it",
      risky: lookup(steps.find(({ id }) => place.startsWith(`steps.${id}.`))?.use ?? "")?.effect !== "read",
    }));
}

/** From here to the end of its sentence, a request may name what it does not want. */
const EXCLUSION = /(\b(not|no|never|except|without|leave|ignore|skip|instead|than)\b|n['’]t\b).*?([.;!?](\s|$)|$)/gis;
/** A secret's mark, the name of a product such as Node.js, "w/", or a pattern, which a plan can write in many ways. */
const NO_VALUE = /‹|^\p{Lu}\p{L}+\.js$|^.{0,2}$|[*{]|^(\.\w+)+$/u;
/** A script or a program may reach a file without naming it, as `npm test` does package.json. */
const RUNS_CODE = /^(script\.|sys\.run$|tasks?\.)/;

/** All that a plan says, in lower case. The ids of its steps are left out, since they do nothing. */
function textOf({ steps, inputs, output }: PlanDefinition): string {
  const written = toJson([steps.map(({ id, needs, after, ...step }) => step), inputs, output]);
  return written.replace(/\bsteps\.\w+/g, "").toLowerCase();
}

/** The quoted texts, files and addresses of the request that the plan has nothing of. */
export function unusedValues(definition: PlanDefinition, request: string, exists: (path: string) => boolean): Doubt[] {
  const { steps } = definition;
  const text = textOf(definition);
  const terms = new Set(termsOf(text));
  // A plan may word a text otherwise, give a folder once for its files, or take only an id from an address.
  const isUsed = ({ value, kind }: { value: string; kind: string }) =>
    kind === "file" || kind === "email"
      ? text.includes(value.toLowerCase().replace(/^.*[/\\]/, ""))
      : termsOf(value).length === 0 ||
        termsOf(value.replace(/^https?:\/\/[^/]+(?=\/.)/, "")).some((term) => terms.has(term));
  // A plan that finds its files, or runs code, need not spell out one that is there already.
  const findsFiles =
    steps.some(({ use = "" }) => RUNS_CODE.test(use) || /^fs\.(find|list)$/.test(use)) || /\*\./.test(text);
  return valuesIn(request.replace(EXCLUSION, ". "))
    .filter(({ value }) => !(findsFiles && exists(value)))
    .filter((found) => !isUsed(found) && !NO_VALUE.test(found.value))
    .map(({ value }) => ({
      place: "",
      message: `no step uses \`${value}\`, which the request names`,
      suggestion: "add what is missing, or keep the plan if it does all that is asked",
    }));
}

/** The steps that work on the whole working folder, although the request names a place that the plan leaves out. */
export function unusedPlaces(definition: PlanDefinition, request: string, existing: string[], lookup: Lookup): Doubt[] {
  const wanted = request.replace(EXCLUSION, ". ");
  const { steps } = definition;
  const text = textOf(definition);
  const unused = existing.find((path) => wanted.includes(path) && !occurrences(basename(path), text, "i"));
  if (unused === undefined) return [];
  const changesSomething = steps.some(({ use }) => use !== undefined && lookup(use)?.effect !== "read");
  return steps.flatMap(({ id, use = "", with: args }) =>
    Object.entries(lookup(use)?.inputs ?? {})
      .filter(([name, input]) => defaultsToWorkingFolder(input) && (own(args, name) ?? ".") === ".")
      .map(([name]) => ({
        place: `steps.${id}`,
        message: `\`${id}\` covers the whole working folder, but the request names \`${unused}\``,
        suggestion: `give that as its \`${name}\`, unless the whole folder is meant`,
        risky: changesSomething,
      })),
  );
}

/** A date that was worked out for "last week" is right today, and wrong when the plan is run again. */
export function frozenTimes(literals: Literal[], said: string): Doubt[] {
  return frozenLiterals(literals, said).map(({ place, text }) => ({
    place,
    message: `\`${text}\` is a fixed time, where the request gives a relative one`,
    suggestion: "write an expression with today(), now(), addTime() or startOf()",
  }));
}

/** Without its schedule, the plan would run once and look done. */
export function missingSchedule(request: string): Doubt[] {
  if (!asksForRecurrence(request)) return [];
  const suggestion = 'put "schedule" with its cron line, such as "0 9 * * 1-5", before "uses"';
  return [
    {
      place: "",
      message: "the request is to do this regularly, but the plan has no schedule",
      suggestion,
      risky: true,
    },
  ];
}

/** A small model often stops after its first step. */
export function droppedCalls({ steps }: PlanDefinition, uses: Value | undefined, lookup: Lookup): Doubt[] {
  const ids = new Set((Array.isArray(uses) ? uses : []).map(toText));
  return [...ids]
    .filter((id) => lookup(id) && !steps.some(({ use }) => use === id))
    .map((id) => ({
      place: "",
      message: `no step calls \`${id}\`, which the model said that it needs`,
      suggestion: "add its step, or take it out of `uses`",
    }));
}

/** A small model may also write a step over again, and a change that is made twice does harm. */
export function repeatedChanges({ steps }: PlanDefinition, lookup: Lookup): Doubt[] {
  const firsts = new Map<string, string>();
  return steps.flatMap(({ id, needs, after, description, ...call }) => {
    if (call.use === undefined || lookup(call.use)?.effect === "read") return [];
    const first = firsts.get(toJson(call));
    if (first === undefined) firsts.set(toJson(call), id);
    const message = `\`${id}\` makes the same change as \`${first}\``;
    return first
      ? { place: `steps.${id}`, message, suggestion: "leave it out, unless it is wanted twice", risky: true }
      : [];
  });
}
