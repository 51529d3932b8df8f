import { describe, expect, test } from "vitest";
import { lookAhead } from "../../src/engine/look-ahead.ts";
import { progressOf } from "../../src/engine/prepare.ts";
import { compile, failure, START, setupOf, simulate } from "./simulation.ts";

const HOUR = 3_600_000;
const iso = (ms) => new Date(START + ms).toISOString();
const progress = ({ fold }, more = {}) => progressOf({ state: fold, cause: "time", ...more }, (output) => output);
const write = (id, more) => ({ id, use: "lab.write", ...more });

describe("until", () => {
  const until = { condition: "${{ output >= 3 }}", every: "5s", within: "12s" };
  const polling = (more = {}) => compile({ steps: [{ id: "poll", use: "lab.read", until: { ...until, ...more } }] });
  const counting = ({ attempt }) => ({ type: "succeeded", output: attempt });

  test("calls until the condition holds, and gives that output", () => {
    const { job, waits } = simulate(polling(), { answer: counting });
    expect([job.status, job.output, waits]).toEqual(["succeeded", 3, [5000, 5000]]);
  });

  test("looks a last time at the deadline, and then fails", () => {
    const { job, waits, now } = simulate(polling({ condition: "${{ output > 9 }}" }), { answer: counting });
    expect([waits, now - START]).toEqual([[5000, 5000, 2000], 12_000]);
    expect(job.error.message).toBe("‹output > 9› was not true within 12s.");
  });

  test("no call may outlast the deadline by more than one pause", () => {
    const { calls } = simulate(polling({ condition: false }));
    expect(calls.map(({ timeout_ms }) => timeout_ms)).toEqual([12_000, 7000, 5000, 5000]);
  });

  test("a failed call counts as not yet, and the last one is named", () => {
    const recovers = (call) => (call.attempt < 3 ? failure() : counting(call));
    expect(simulate(polling(), { answer: recovers }).job.output).toBe(3);
    expect(simulate(polling(), { answer: () => failure() }).job.error.message).toContain("last call failed: It broke.");
  });

  test("a denial is not tried again", () => {
    const denied = () => ({ type: "failed", error: { ...failure().error, type: "denied" } });
    expect(simulate(polling(), { answer: denied }).calls).toHaveLength(1);
  });

  test("a long pause gives up the process, and the deadline stays where it was", () => {
    const program = polling({ every: "1h", within: "90m" });
    const first = simulate(program, { answer: counting });
    expect(first.suspension).toMatchObject({ needsPerson: false, wakes_at: iso(HOUR) });
    const second = simulate(program, { answer: counting, setup: progress(first), now: START + HOUR });
    expect([second.calls.length, second.suspension.wakes_at]).toEqual([1, iso(1.5 * HOUR)]);
  });

  test("each item has its own", () => {
    const step = {
      id: "poll",
      use: "lab.read",
      for_each: [1, 2],
      until: { ...until, condition: "${{ output > item }}" },
    };
    expect(simulate(compile({ steps: [step] }), { answer: counting, slots: 1 }).job.output).toEqual([2, 3]);
  });
});

describe("wait", () => {
  const waiting = (wait) => compile({ steps: [{ id: "pause", wait }, write("then", { needs: ["pause"] })] });

  test("a short one sleeps, and holds no slot", () => {
    const program = compile({ steps: [{ id: "pause", wait: "30s" }, write("other")] });
    const { job, waits, events } = simulate(program, { slots: 1, choose: (count) => count - 1 });
    const finished = events.filter(({ type }) => type === "step.finished").map(({ step }) => step);
    expect([job.status, waits, finished]).toEqual(["succeeded", [30_000], ["other", "pause"]]);
  });

  test.for([
    [HOUR / 2, true, []],
    [HOUR - 1000, false, ["then"]],
    [3 * HOUR, false, ["then"]],
  ])("an hour's wait, taken up after %i ms", ([later, waitsAgain, called]) => {
    const first = simulate(waiting("1h"));
    expect([first.suspension.wakes_at, first.calls]).toEqual([iso(HOUR), []]);
    const second = simulate(waiting("1h"), { setup: progress(first), now: START + later });
    expect([second.suspended, second.calls.map(({ step }) => step)]).toEqual([waitsAgain, called]);
    expect(second.now).toBe(START + (waitsAgain ? later : Math.max(later, HOUR)));
  });

  test("a host with durable timers sleeps through a long one", () => {
    expect(simulate(waiting("40d"), { setup: { staysForWaits: true } }).job.status).toBe("succeeded");
  });

  test("a duration that is worked out, and is none, fails its step", () => {
    const steps = [
      { id: "text", value: "${{ ['soon'][0] }}" },
      { id: "pause", wait: "${{ steps.text.output }}" },
    ];
    expect(simulate(compile({ steps })).job.error.message).toContain('"soon" is not a duration');
  });

  test("a failure elsewhere ends it at once", () => {
    const program = compile({ steps: [write("bad"), { id: "pause", wait: "1h" }] });
    const { statuses } = simulate(program, { answer: () => failure(), choose: (count) => count - 1 });
    expect(statuses).toEqual({ bad: "failed", pause: "blocked" });
  });
});

describe("approve", () => {
  const steps = [
    { id: "go", approve: "Go ${{ 1 + 1 }}?", timeout: "2h" },
    write("first", { needs: ["go"] }),
    { id: "again", approve: "More?", needs: ["first"] },
    write("second", { needs: ["again"] }),
  ];
  const program = compile({ steps });

  test("suspends the job with its question and its expiry", () => {
    expect(simulate(program).suspension).toEqual({
      type: "suspend",
      needsPerson: true,
      questions: [{ step: "go", text: "Go 2?", expires_at: iso(2 * HOUR) }],
      wakes_at: iso(2 * HOUR),
    });
  });

  test("a preview shows what follows, as far as the next question", () => {
    const foreseen = [...lookAhead({ ...setupOf(program), ...progress(simulate(program)) }, START)];
    expect(foreseen.map(({ type, step }) => `${type} ${step}`)).toEqual(["call first", "later again", "later second"]);
  });

  test("it expires once, however often the job is woken before", () => {
    const woken = simulate(program, { setup: progress(simulate(program)), now: START + HOUR });
    expect(woken.suspension.wakes_at).toBe(iso(2 * HOUR));
    const { job, calls } = simulate(program, { setup: progress(woken), now: START + 2 * HOUR });
    expect([job.status, job.error.type, calls]).toEqual(["failed", "denied", []]);
  });

  test("a false `if` asks nobody, and skips what needs it", () => {
    const { statuses } = simulate(compile({ steps: [{ ...steps[0], if: false }, steps[1]] }));
    expect(statuses).toEqual({ go: "skipped", first: "skipped" });
  });
});
