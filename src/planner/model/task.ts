import type { Fault } from "../../core/errors.ts";
import type { Fields } from "../../core/value.ts";
import type { Message, Usage } from "../../model/chat.ts";
import type { Mode } from "../../model/dialect.ts";
import type { Inputs } from "../../plan/inputs.ts";
import type { Doubt, PlanDefinition } from "../../plan/plan.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import type { Look } from "../look/index.ts";
import type { PastResult } from "./learned-output.ts";

/** What a plan is wanted for. */
export interface PromptRequest {
  request: string;
  cwd: string;
  /** What else the model must know: the plan to revise, the job that failed, the shape of piped data. */
  background?: string[];
  /** The words to search by, when there is more to go on than the request. */
  about?: string;
  /** Capabilities to offer whatever the search finds. */
  pinned?: string[];
  /** What the model has asked for in earlier rounds: searches in its own words, and whole signatures. */
  searches?: string[];
  inspected?: string[];
  /** What it is shown of the user's files. */
  look?: Look;
  /** The model may ask for nothing more. */
  isLastRound?: boolean;
  /** Knows the secrets of the earlier plan or job in `background`. */
  secrets?: Secrets;
  /** Gives a capability's recent results, to learn its output's shape from. */
  pastResults?: (id: string) => Promise<PastResult[]>;
}

export interface DraftTask extends PromptRequest {
  /** Inputs whose values are at hand, such as piped data. The plan gets those that it reads. */
  inputs?: Inputs;
  values?: Fields;
  /** For a follow-up: the earlier request and plan, and all else that a value may rightly come from. */
  earlier?: string;
  /** More that can be wrong with a plan for this task. */
  check?: (definition: PlanDefinition) => Fault[];
  /** The steps that ran side by side in the plan to revise. */
  stages?: string[][];
  /** Shows a person the values that the model asks to see, and says whether they may be sent. */
  allowSamples?(samples: string, signal?: AbortSignal): Promise<boolean>;
  /** Throws if a cron line cannot be scheduled. */
  checkCron?(cron: string): Promise<void>;
  /** The plan that the example phrasings give, if they account for every word of the request. */
  readByPhrases?(): Promise<Draft | undefined>;
  signal?: AbortSignal;
}

/** A plan that passes its check, and what is still doubtful about it. */
export interface Draft {
  definition: PlanDefinition;
  doubts: Doubt[];
  /** The cron line, for a request to do something regularly. */
  schedule?: string;
  /** The model gave no sound plan, and the example phrasings gave this one. */
  isFromPhrases?: boolean;
}

export interface DraftAttempt {
  reply: string;
  faults: Fault[];
  usage: Usage;
  duration_ms: number;
}

/** How a draft came about. It is filled in as the work goes, so that a failure can be explained too. */
export interface Explanation {
  candidates: string[];
  /** The files, folders and globs that the prompt tells of, and whether it has values from them. */
  looked?: { at: string[]; samples: boolean };
  messages: Message[];
  mode?: Mode;
  attempts: DraftAttempt[];
  usage: Usage;
}
