import { chat, noUsage } from "../../src/model/chat.ts";
import { findJson } from "../../src/model/content.ts";
import { checkPlan } from "../../src/plan/check.ts";
import { parsePlan } from "../../src/plan/plan-schema.ts";
import { parseReply } from "../../src/planner/model/parse-reply.ts";

const repliesOf = (data) => data?.explain?.attempts.map(({ reply }) => reply);

/** A reply that is cut off counts against the system. Any other failure of the endpoint stops the evaluation. */
export function outcomeOf(error, usage = error.data?.usage) {
  const ofTheModel = [82, 92].includes(error.code) || /cut off|refused to answer/.test(error.message);
  if (!ofTheModel) throw error;
  return { shown: false, valid: false, usage, error: error.message, replies: repliesOf(error.data) };
}

function readReply(text, { context: { catalog } }) {
  const { plan } = parseReply(findJson(text), catalog.get);
  const { definition } = parsePlan(plan);
  const valid = definition !== undefined && checkPlan(definition, { lookup: catalog.get }).faults.length === 0;
  return { shown: definition !== undefined, valid, definition };
}

const CLOSERS = { "{": "}", "[": "]" };

/** The first JSON object of a text, without its stray closing brackets and with those that it lacks. */
export function mendBrackets(text) {
  const awaited = [];
  let mended = "";
  for (const token of text.slice(text.indexOf("{")).match(/"(?:\\.|[^"\\])*"|./gs) ?? []) {
    if (token in CLOSERS) awaited.push(CLOSERS[token]);
    else if (token === awaited.at(-1)) awaited.pop();
    else if (token === "}" || token === "]") continue;
    mended += token;
    if (awaited.length === 0) break;
  }
  return mended + awaited.reverse().join("");
}

/** Each takes a behest, a request, and the outcomes of the systems before it. */
export const SYSTEMS = {
  async behest(behest, request) {
    const { plan, explain } = await behest.ask(request, { fresh: true, explain: true });
    const definition = JSON.parse(await behest.plans.serialize(plan.id, "json"));
    return { shown: true, valid: true, usage: plan.usage, definition, replies: repliesOf({ explain }) };
  },

  /** The same prompt and candidates and the same lenient reading, in one call with no schema and no repair. */
  async baseline(behest, request) {
    const { messages } = await behest.planner.prompt(request);
    const usage = noUsage();
    const { text, ...failure } = await chat(behest.context.home, { messages, usage }).catch((error) =>
      outcomeOf(error, usage),
    );
    return text === undefined ? failure : { ...readReply(text, behest), usage, replies: [text] };
  },

  /** The baseline's reply with its brackets put right, which tells a miscount from a wrong plan. */
  async mended(behest, _request, { baseline: { replies: [text = ""] = [], usage } }) {
    return { ...readReply(mendBrackets(text), behest), usage };
  },
};
