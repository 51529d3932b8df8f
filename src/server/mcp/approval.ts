import { randomBytes } from "node:crypto";
import {
  createRequestStateCodec,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Behest } from "../../behest.ts";
import { toJson, toText, type Value } from "../../core/value.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import { withDefaults } from "../../plan/arguments.ts";
import type { Program } from "../../plan/step.ts";
import { commandOf } from "../../plan/wording.ts";

/** The plan that a person was asked about. `at` is when it began to wait, since a plan can wait more than once. */
interface ApprovalQuestion {
  plan: string;
  at: string;
}

/** A longer plan would not be read in a host's dialog, so it waits for the dashboard. */
const MOST_CHARACTERS = 6000;

/** The client hands the question back with the answer, so it is signed against tampering. */
export const questions = createRequestStateCodec<ApprovalQuestion>({ key: randomBytes(32), ttlSeconds: 900 });

/** Escapes line breaks and control characters, so that an agent's text cannot pose as another part of the question. */
const oneLine = (line: string): string =>
  line.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (mark) =>
    mark === "\n" ? "\\n" : `\\u{${mark.codePointAt(0)?.toString(16)}}`,
  );

function linesOf({ steps }: Program): string[] {
  const note = (label: string, value: Value | undefined) => (value === undefined ? [] : [`${label} ${toText(value)}`]);
  return steps.flatMap((step) => {
    const { id, use, effect, nested } = step;
    const details = [
      ...note("for each of", step.for_each),
      ...note("only if", step.if),
      ...(nested ? linesOf(nested) : []),
    ];
    return [
      use ? `• ${id} (${effect}): ${commandOf(step)}` : `• ${id} = ${commandOf(step)}`,
      ...details.map((line) => `    ${line}`),
    ];
  });
}

function describe({ plan, verdict }: PlanWithVerdict, link: string): string {
  const values = Object.entries(withDefaults(plan.inputs, plan.values));
  const lines = [
    `An agent wants to run plan ${plan.id} in ${plan.cwd}.`,
    `It needs approval: ${verdict.reasons.join("; ")}.`,
    "",
    ...values.map(([name, value]) => `input ${name} = ${toJson(value)}`),
    ...linesOf(plan),
    "",
    link,
  ];
  return lines.map(oneLine).join("\n");
}

/** Has the host ask its user. Gives nothing for a plan that cannot be shown whole. */
export async function askPerson(shown: PlanWithVerdict, link: string) {
  const { id, review } = shown.plan;
  const message = describe(shown, link);
  if (!review || message.length > MOST_CHARACTERS) return undefined;
  const approve = { type: "boolean", title: "Run this plan once" } as const;
  const requestedSchema = { type: "object" as const, properties: { approve }, required: ["approve"] };
  return inputRequired({
    inputRequests: { approval: inputRequired.elicit({ message, requestedSchema }) },
    requestState: await questions.mint({ plan: id, at: review.at }),
  });
}

/** Records the person's answer, if this call brings one, and gives the plan that it was about. */
export async function takeAnswer(agent: Behest, { mcpReq }: ServerContext): Promise<string | undefined> {
  const question = mcpReq.requestState<ApprovalQuestion>();
  if (!question) return undefined;
  const { plan } = await agent.plans.show(question.plan);
  const answer = inputResponse(mcpReq.inputResponses, "approval");
  const approve = answer.kind === "elicit" && answer.action === "accept" ? answer.content?.approve : undefined;
  // An answer counts for the wait that it was asked in, so sending it again approves nothing more.
  if (plan.review?.status !== "waiting" || plan.review.at !== question.at) return plan.id;
  const person = agent.as({ actor: { ...agent.context.actor, agent: false } });
  if (approve === true) await person.plans.approve(plan.id);
  if (approve === false) await person.plans.reject(plan.id);
  return plan.id;
}
