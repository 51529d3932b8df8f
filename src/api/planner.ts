import { modelEndpoint } from "../drivers/model/endpoint.ts";
import { BehestError, toBehestError } from "../errors.ts";
import type { Fields, Value } from "../expression/value.ts";
import type { Job } from "../plan/job.ts";
import type { PlanDefinition } from "../plan/plan.ts";
import type { Explanation } from "../planner/draft.ts";
import { recall, remember } from "../planner/recall.ts";
import { shapeOf } from "../planner/shapes.ts";
import type { Context } from "./context.ts";
import { refuseDenied, unmasked } from "./gate.ts";
import type { ExecuteOptions } from "./launching.ts";
import { create, type Shown } from "./plans.ts";

export interface AskOptions extends Pick<ExecuteOptions, "signal" | "onEvent" | "concurrency"> {
  /** Runs the plan unseen, unless it is one that a person must see first. */
  yes?: boolean;
  /** Drafts anew, though the request has been planned before. */
  fresh?: boolean;
  /** The plan that the request changes. */
  revise?: string;
  /** The failed job to draft a follow-up for. The request may add a hint, or be empty. */
  fix?: string;
  /** Becomes the plan's input `stdin`. A model sees only its shape. */
  stdin?: Value;
  explain?: boolean;
}

export interface Asked extends Shown {
  planner: "model" | "phrase" | "recall";
  /** Of a revision, against the plan that it changes. */
  diff?: string;
  explain?: Explanation;
  job?: Job;
}

const REQUEST_BYTES = 8000;

const drafting = () => import("./drafting.ts");

function tidy(request: string, { fix, revise }: AskOptions): string {
  const refuse = (message: string, suggestion: string) => new BehestError("invalid_argument", message, { suggestion });
  const text = typeof request === "string" ? request.trim() : "";
  if (fix && revise) throw refuse("--fix and --revise do not go together.", "Fix the job, then revise that plan.");
  if (!text && !fix)
    throw refuse("The request is empty.", 'Say what you want, as in `behest ask "show the last 5 commits"`.');
  if (Buffer.byteLength(text) > REQUEST_BYTES) {
    throw refuse(`A request has at most ${REQUEST_BYTES} bytes.`, "Pipe the data in with --stdin, or name a file.");
  }
  return text;
}

/** Stores a plan that needed no model, with the piped data as its input. */
function store(
  context: Context,
  definition: PlanDefinition,
  request: string,
  planner: Asked["planner"],
  stdin?: Value,
) {
  if (stdin === undefined) return create(context, definition, { drafting: { planner, request } });
  const inputs = { ...definition.inputs, stdin: shapeOf([stdin]) ?? {} };
  const given: Fields = { stdin };
  return create(
    context,
    { ...definition, inputs },
    { inputs: given, piped: ["stdin"], drafting: { planner, request } },
  );
}

async function recalled(context: Context, request: string, stdin?: Value): Promise<Asked | undefined> {
  const { catalog, cwd, actor } = context;
  const found = recall(catalog, request, { cwd, actor, piped: stdin !== undefined });
  if (!found) return undefined;
  try {
    const shown = await store(context, unmasked(context, found.definition), request, "recall", stdin);
    remember(context.home.db, shown.plan, found.source.id);
    return { ...shown, planner: "recall" };
  } catch (error) {
    // The new values, or the new piped data, do not fit the old plan.
    if (toBehestError(error).type === "validation_error") return undefined;
    throw error;
  }
}

async function plan(context: Context, request: string, options: AskOptions): Promise<Asked> {
  const { fresh, revise, fix, stdin } = options;
  const known = fresh || revise || fix ? undefined : await recalled(context, request, stdin);
  if (known) return known;
  if (revise || fix || modelEndpoint(context.home)) return (await drafting()).draftWithModel(context, request, options);
  const { planFromPhrases } = await import("../planner/phrases/index.ts");
  const piped = stdin === undefined ? undefined : (shapeOf([stdin]) ?? {});
  const { Guard } = await import("../drivers/guard.ts");
  const guard = new Guard(context);
  const given = { cwd: context.cwd, now: new Date(), piped, allows: (path: string) => guard.allows(path) };
  const definition = await planFromPhrases(context.catalog, request, given);
  return { ...(await store(context, definition, request, "phrase", stdin)), planner: "phrase" };
}

/** Drafts, checks and stores a plan: from an earlier request, else with the model, else from example phrasings. */
export async function ask(context: Context, request: string, options: AskOptions = {}): Promise<Asked> {
  const asked = await plan(context, tidy(request, options), options);
  return options.yes ? { ...asked, ...(await runUnseen(context, asked, options)) } : asked;
}

/** Runs a plan that nobody has read, unless it could do what cannot be taken back. */
export async function runUnseen(context: Context, asked: Asked, options: AskOptions = {}): Promise<{ job: Job }> {
  const { plan, verdict } = asked;
  const { signal, onEvent, concurrency } = options;
  refuseDenied(plan, verdict);
  if (verdict.unseen.length > 0) {
    throw new BehestError(
      "approval_required",
      `Nothing ran, as nobody has seen this plan: ${verdict.unseen.join("; ")}.`,
      {
        suggestion: `Read it, then run \`behest execute ${plan.id} --yes\`.`,
        data: asked,
      },
    );
  }
  return (await import("./executor.ts")).execute(context, plan.id, { yes: true, signal, onEvent, concurrency });
}

/** What `ask` would send first. It sends nothing, and needs no model. */
export async function prompt(context: Context, request: string, options: AskOptions = {}) {
  return (await drafting()).promptFor(context, tidy(request, options), options);
}

/** Asks the model for a small piece of structured output, learning afresh what its endpoint accepts. */
export async function testModel({ home }: Context): Promise<{ ok: boolean; detail: string }> {
  return (await import("../drivers/model/probe.ts")).probe(home);
}
