import type { Fault } from "../../core/errors.ts";
import { own, toJson } from "../../core/value.ts";
import { hasExpression } from "../../expression/template.ts";
import type { Capability, Lookup } from "../../plan/capability.ts";
import { isRequired } from "../../plan/inputs.ts";
import type { StepDefinition } from "../../plan/step.ts";
import { gives, isIdentifier, linkOfInput } from "../../search/links.ts";

/** The surest way among these capabilities to the id that an input takes. */
function producerFor(capability: Capability, name: string, offered: Capability[]): string | undefined {
  const link = linkOfInput(capability, name);
  if (!link || !isIdentifier(link)) return undefined;
  const strengths = offered.map((other) => gives(other).get(link) ?? 0);
  const best = Math.max(0, ...strengths);
  return best > 0 ? offered[strengths.indexOf(best)]?.id : undefined;
}

/** The checker says what is wrong with an argument. A model also needs to be told the ways out. */
export function advise<T extends Fault>(fault: T, steps: StepDefinition[], candidates: string[], lookup: Lookup): T {
  const [, id, name = ""] = /^steps\.([^.]+)\.with\.([^.[]+)/.exec(fault.place) ?? [];
  const step = steps.find((step) => step.id === id);
  const capability = lookup(step?.use ?? "");
  const input = own(capability?.inputs, name);
  if (!capability || !input) return fault;

  const written = toJson(own(step?.with, name) ?? null);
  const offered = candidates.flatMap((candidate) => lookup(candidate) ?? []);
  const called = hasExpression(written) && candidates.find((candidate) => written.includes(`${candidate}(`));
  const producer = isRequired(input) && producerFor(capability, name, offered);
  const lacking = called || (!steps.some(({ use }) => use === producer) && producer);
  const ways = [
    lacking ? `first add a step that uses \`${lacking}\`, and read its output` : fault.suggestion?.replace(/[.?]$/, ""),
    !isRequired(input) && "leave it out if the request does not call for it",
  ];
  return { ...fault, suggestion: ways.filter(Boolean).join(", or ") || undefined };
}
