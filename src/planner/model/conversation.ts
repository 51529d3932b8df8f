import type { Catalog } from "../../catalog/catalog.ts";
import { BehestError, describeFault, type Fault, faultsError, messageOf } from "../../core/errors.ts";
import { toJson } from "../../core/value.ts";
import { type ChatReply, chat, type Message, noUsage, type Usage } from "../../model/chat.ts";
import { ModelFailure } from "../../model/failures.ts";
import type { Doubt } from "../../plan/plan.ts";
import { storedMarksIn } from "../../secrets/marks.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { checkDraft, type DraftCheck } from "./check-draft.ts";
import { type Drafted, type ModelAnswer, parseReply, type Wish } from "./parse-reply.ts";
import { buildPrompt, fitsBody, type Prompt, promptText } from "./prompt.ts";
import { couldBeScript, scriptPrompt } from "./script-prompt.ts";
import { clip } from "./signature.ts";
import type { Draft, DraftAttempt, DraftTask, Explanation } from "./task.ts";
import { grantLook, withImpliedSamples } from "./wishes.ts";

const MOST_REPAIRS = 2;
/** How many times the model may ask to be shown more, and for how many things at a time. */
const MOST_ROUNDS = 3;
const MOST_WISHED = 8;
const FAULTS_SHOWN = 8;
const REPLY_SHOWN = 4000;
/** A prompt that overflows the model's context is halved, down to this share of its usual size. */
const SMALLEST_SHARE = 0.25;

/** A draft, with what is wrong or doubtful about it. */
interface ReviewedDraft {
  text: string;
  faults: Fault[];
}

/** One reply, with its record. If it was cut off, its text is only the start. */
interface Turn {
  reply: Pick<ChatReply, "text" | "value">;
  attempt: DraftAttempt;
  cutOff?: ModelFailure;
}

/** The exchange with the model about one plan: it may ask to see more, drafts, and repairs what it is sent back. */
export class Conversation {
  readonly #catalog: Catalog;
  readonly #secrets: Secrets;
  /** Filled in as the work goes, so that a failure can be explained too. */
  readonly #explanation: Explanation;
  #task: DraftTask;
  /** Dropped whenever it has to be built again. */
  #prompt: Prompt | undefined;
  #promptShare = 1;
  /** The messages after the prompt: the last draft, and its faults. */
  #repairMessages: Message[] = [];
  readonly #sentBack: string[] = [];
  readonly #wishes: Wish[] = [];

  constructor(catalog: Catalog, task: DraftTask, explanation: Explanation) {
    this.#catalog = catalog;
    this.#secrets = task.secrets ?? new Secrets(catalog.home);
    this.#task = task;
    this.#explanation = explanation;
  }

  /** The next plan that passes its check. It throws when the model asks, gives up, or has used up its repairs. */
  async nextDraft(): Promise<Draft & ReviewedDraft> {
    for (;;) {
      const { reply, attempt, cutOff } = await this.#askModel();
      const answer = cutOff ? { place: "", message: "the reply was cut off" } : this.#read(reply);
      if ("question" in answer) throw new ModelQuestion(this.#secrets.redact(answer.question));
      if ("refusal" in answer) throw new ModelRefusal(this.#secrets.redact(answer.refusal));
      if ("inspect" in answer) {
        await this.#grant(withImpliedSamples(answer, this.#task, this.#wishes));
        continue;
      }
      const { definition, schedule, faults, doubts, contradictsFiles } = await this.#check(answer);
      attempt.faults = [...faults, ...doubts];
      const reviewed = { text: "plan" in answer ? toJson(reply.value) : reply.text, faults: attempt.faults };
      if (definition && faults.length === 0) return { definition, schedule, doubts, ...reviewed };

      // A model that has failed to mend its draft, or that ran on without end, is unlikely to do better next time.
      // But no other way of planning would find a column that the files lack.
      const isStuck = (this.#sentBack.length > 0 || cutOff !== undefined) && !contradictsFiles;
      const byPhrases = isStuck ? await this.#task.readByPhrases?.() : undefined;
      if (byPhrases) return { ...byPhrases, ...reviewed };
      const suitsScript = isStuck && this.#sentBack.length < MOST_REPAIRS;
      if (suitsScript && couldBeScript(this.#catalog, reviewed.text, this.#task)) this.#askForScript(reviewed);
      else if (cutOff) throw cutOff;
      else this.sendBack(reviewed);
    }
  }

  /** Starts afresh with a prompt for a script, in place of the last repair. */
  #askForScript({ text }: ReviewedDraft): void {
    this.#sentBack.push(text);
    this.#repairMessages = [];
    this.#prompt = scriptPrompt(this.#task, this.#secrets);
  }

  /** Makes the next question a repair of this draft, or throws if a repair would be of no use. */
  sendBack({ text, faults }: ReviewedDraft): void {
    // A model that repeats itself will not do better. Only a blank reply may be chance.
    const isRepeat = text !== "" && this.#sentBack.includes(text);
    if (isRepeat || this.#sentBack.length === MOST_REPAIRS) {
      const { message, data } = faultsError("The model's plan, after repair, still", faults);
      const suggestion = "Reword the request, or use a stronger model. --explain shows each draft.";
      throw new BehestError("validation_error", message, { suggestion, data });
    }
    this.#sentBack.push(text);

    const listed = faults.slice(0, FAULTS_SHOWN).map((fault) => `- ${clip(describeFault(fault), 300)}`);
    const request = clip(this.#secrets.mask(this.#task.request), 600);
    this.#repairMessages = [
      { role: "assistant", content: text.slice(0, REPLY_SHOWN) || "(nothing)" },
      { role: "user", content: promptText("repair", { faults: listed.join("\n"), request }) },
    ];
    if (!this.#prompt) return;
    // A draft may use a capability that it knew only by name, and then its repair needs the signature.
    const isUsed = (id: string) => text.includes(`"${id}"`);
    const guessed = this.#prompt.named.filter(isUsed);
    if (guessed.length === 0 && fitsBody(this.#prompt, this.#repairMessages)) return;
    // Other candidates make way for the repair, but not those that the draft uses.
    this.#pin([...this.#prompt.candidates.filter(isUsed), ...guessed]);
  }

  #pin(ids: string[]): void {
    this.#task = { ...this.#task, pinned: [...new Set([...ids, ...(this.#task.pinned ?? [])])] };
    this.#prompt = undefined;
  }

  /** Sends the prompt, and a smaller one if that was too long for the model. */
  async #askModel(): Promise<Turn> {
    const explanation = this.#explanation;
    const repair = this.#repairMessages;
    this.#prompt ??= await buildPrompt(this.#catalog, this.#task, this.#promptShare, repair);
    const { messages, candidates, schemaFor } = this.#prompt;
    Object.assign(explanation, { candidates, messages, looked: this.#task.look?.summary });

    const started = performance.now();
    const usage = noUsage();
    const request = { messages: [...messages, ...repair], schema: schemaFor(repair), strict: true };
    function record(reply: Turn["reply"]): Turn {
      const attempt = { reply: reply.text, faults: [], usage, duration_ms: Math.round(performance.now() - started) };
      explanation.attempts.push(attempt);
      return { reply, attempt };
    }
    try {
      const reply = await chat(this.#catalog.home, { ...request, signal: this.#task.signal, usage });
      explanation.mode = reply.mode;
      return record(reply);
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      if (error.partial !== undefined) return { ...record({ text: error.partial }), cutOff: error };
      if (error.kind !== "overflow" || this.#promptShare <= SMALLEST_SHARE) throw error;
    } finally {
      for (const count of Object.keys(usage) as (keyof Usage)[]) explanation.usage[count] += usage[count];
    }
    this.#promptShare /= 2;
    this.#prompt = undefined;
    return this.#askModel();
  }

  /** A reply that is nested too deep to read, or that garbles a secret's mark, is one more bad draft. */
  #read({ value = null }: Turn["reply"]): ModelAnswer {
    try {
      // Only a mark that stood in the prompt may come back, or a request could have the model spell out any other.
      const sent = toJson([this.#prompt?.messages, this.#repairMessages.filter(({ role }) => role === "user")]);
      const foreign = storedMarksIn(toJson(value)).find(({ mark }) => !sent.includes(mark));
      if (foreign) throw new Error(`it holds a mark for the secret ${foreign.name}, which the request did not give`);
      const usual = this.#prompt?.asPlan?.(value) ?? value;
      return parseReply(this.#secrets.unmask(usual), this.#catalog.get, this.#task.stages);
    } catch (error) {
      return { place: "", message: `the reply cannot be read: ${messageOf(error)}` };
    }
  }

  /** Adds to what the model is shown. To ask once too often, or for the same again, means that nothing fits. */
  async #grant(wish: Wish): Promise<void> {
    const { searches = [], inspected = [], background = [], isLastRound } = this.#task;
    if (isLastRound || this.#wishes.some((earlier) => toJson(earlier) === toJson(wish))) {
      const wanted = [...new Set([wish.search ?? [], wish.inspect, wish.look, wish.samples].flat())].join(", ");
      throw new ModelRefusal(this.#secrets.redact(`it did not find what it needs in "${clip(wanted, 300)}"`));
    }
    this.#wishes.push(wish);
    this.#task = {
      ...this.#task,
      background: [...background, ...(await grantLook(wish, this.#task))],
      searches: wish.search ? [...searches, wish.search.slice(0, 500)] : searches,
      inspected: [...wish.inspect.slice(0, MOST_WISHED), ...inspected],
      isLastRound: this.#wishes.length === MOST_ROUNDS,
    };
    this.#pin(this.#prompt?.candidates ?? []);
    this.#repairMessages = [];
  }

  /** The draft's faults and doubts, with no secret in their messages. */
  async #check(answer: Drafted | Fault): Promise<DraftCheck & { doubts: Doubt[]; schedule?: string }> {
    const candidates = this.#prompt?.candidates ?? [];
    const {
      faults,
      doubts = [],
      ...check
    }: DraftCheck = "plan" in answer
      ? await checkDraft(this.#catalog, answer, this.#task, candidates, this.#secrets)
      : { faults: [answer] };
    const redact = <T extends Fault>(fault: T): T => ({
      ...fault,
      message: this.#secrets.redact(fault.message),
      suggestion: fault.suggestion && this.#secrets.redact(fault.suggestion),
    });
    const schedule = "plan" in answer ? answer.schedule : undefined;
    return { ...check, schedule, faults: faults.map(redact), doubts: doubts.map(redact) };
  }
}

/** The model needs something that the request did not say. */
export class ModelQuestion extends BehestError {
  constructor(question: string) {
    const suggestion = "Ask again, with the answer in the request.";
    super("validation_error", `The model asks: ${question}`, { suggestion, data: { question } });
  }
}

/** The model found no capability for the request. */
export class ModelRefusal extends BehestError {
  constructor(refusal: string) {
    super("resource_not_found", `The model cannot plan this: ${refusal}`, {
      suggestion: "See `behest search WORDS`, or add a tool with `behest openapi add`, `mcp add` or `discover cli`.",
      data: { refusal },
    });
  }
}
