import { describe, expect, test } from "vitest";
import { compile, failure, simulate } from "./simulation.ts";

const run = (steps, options, output) => simulate(compile({ steps, output }), options);
const failing = (path, more) => ({ answer: ({ step }) => (step === path ? failure(more) : undefined) });
const read = (id, more) => ({ id, use: "lab.read", ...more });
const write = (id, more) => ({ id, use: "lab.write", ...more });

describe("order", () => {
  test("a step starts when its own needs are met, not when its stage ends", () => {
    const steps = [read("slow"), read("quick"), read("next", { needs: ["quick"] })];
    const { events } = run(steps, { choose: (count) => count - 1 });
    const finished = events.filter(({ type }) => type === "step.finished").map(({ step }) => step);
    expect(finished).toEqual(["quick", "next", "slow"]);
  });

  test("a chain of 20,000 values needs no stack", () => {
    const steps = Array.from({ length: 20_000 }, (_, n) => ({
      id: `s${n}`,
      value: n === 0 ? 1 : `\${{ steps.s${n - 1}.output + 1 }}`,
    }));
    expect(run(steps).job.output).toBe(20_000);
  });
});

describe("conditions and fan-out", () => {
  test("a skipped step is null to its dependants, which run", () => {
    const steps = [
      read("a", { if: "${{ 1 > 2 }}" }),
      { id: "b", value: "${{ [steps.a.status, steps.a.output, steps.a.error] }}" },
    ];
    expect(run(steps).job.output).toEqual(["skipped", null, null]);
  });

  test("an `if` is asked of each item only when it mentions one", () => {
    const each = { for_each: [1, 2, 3], with: { value: "${{ item * 10 + index }}" } };
    const steps = [read("some", { ...each, if: "${{ item != 2 }}" }), read("none", { ...each, if: "${{ false }}" })];
    expect(run(steps, {}, "${{ [steps.some.output, steps.none.output] }}").job.output).toEqual([[10, null, 32], null]);
  });

  test("results keep the items' order, and no items give an empty list", () => {
    const steps = [read("a", { for_each: [1, 2, 3], with: { value: "${{ item }}" } }), read("b", { for_each: [] })];
    const { job } = run(steps, { choose: (count) => count - 1 }, "${{ [steps.a.output, steps.b.output] }}");
    expect(job.output).toEqual([[1, 2, 3], []]);
  });

  test.each([
    ["text", /needs a list/],
    [Array(100_001).fill(0), /limit is 100000/],
  ])("refuses to go through what is no list, or too long a one", (output, message) => {
    const steps = [read("a"), read("b", { for_each: "${{ steps.a.output }}" })];
    const { job } = run(steps, { answer: () => ({ type: "succeeded", output }) });
    expect(job.error).toMatchObject({ code: 105, message: expect.stringMatching(message) });
  });

  test("each item of a named plan has steps of its own", () => {
    const { job, statuses } = run([{ id: "p", use: "lab.pair", for_each: ["x", "y"], with: { value: "${{ item }}" } }]);
    expect(job.output).toEqual(["x", "y"]);
    expect(statuses["p[1]/second"]).toBe("succeeded");
  });
});

describe("failure", () => {
  test("running steps finish, and the rest are blocked, queued ones too", () => {
    const steps = [read("bad"), read("beside"), read("queued"), read("after", { needs: ["beside"] })];
    const { job, statuses } = run(steps, { ...failing("bad"), slots: 2 });
    expect(statuses).toEqual({ bad: "failed", beside: "succeeded", queued: "blocked", after: "blocked" });
    expect(job.error.message).toBe("Step bad: It broke.");
  });

  test("a failure deep inside stops the outer plan at once", () => {
    const steps = [
      { id: "p", use: "lab.pair", for_each: [1, 2] },
      write("other", { needs: ["gate"] }),
      read("gate", { needs: ["early"] }),
      read("early"),
    ];
    const { job, statuses } = run(steps, failing("p[0]/first"));
    expect(statuses).toMatchObject({ p: "failed", "p[1]": "blocked", "p[1]/first": "succeeded", other: "blocked" });
    expect(job.error.message).toBe("Step p[0]/first: It broke.");
  });

  test("with on_error: continue, a failed item is null and a failed step can be read", () => {
    const steps = [
      read("each", { for_each: [1, 2], with: { value: "${{ item }}" }, on_error: "continue" }),
      { id: "p", use: "lab.pair", on_error: "continue" },
    ];
    const answer = ({ step }) => (["each[0]", "p/first"].includes(step) ? failure() : undefined);
    const { job } = run(steps, { answer }, "${{ [steps.each.output, steps.p.status, steps.p.error.message] }}");
    expect(job).toMatchObject({ status: "succeeded", output: [[null, 2], "failed", "It broke."] });
  });

  test.each([
    ["lab.write", "unknown"],
    ["lab.put", "failed"],
    ["lab.read", "failed"],
  ])("%s that times out is %s", (use, status) => {
    expect(run([{ id: "a", use }], failing("a", { cut: "timeout", retryable: true })).statuses.a).toBe(status);
  });

  test("a named plan's timeout cuts short what runs inside it", () => {
    const steps = [{ id: "p", use: "lab.pair", timeout: "1s" }];
    const { job, statuses } = run(steps);
    expect(statuses).toEqual({ p: "failed", "p/first": "cancelled", "p/second": "blocked" });
    expect(job.error.message).toMatch(/did not finish within 1s/);
  });

  test("cancelling leaves a write in flight unknown", () => {
    const { job, statuses } = run([read("r"), write("w"), read("later", { needs: ["r"] })], { cancelAfter: 2 });
    expect(statuses).toEqual({ r: "cancelled", w: "unknown", later: "cancelled" });
    expect(job.error.code).toBe(130);
  });
});

describe("retries", () => {
  test.each([
    ["a transient failure of a read", read("a"), { retryable: true }, 3],
    ["a transient failure of a write", write("a"), { retryable: true }, 1],
    ["a lasting failure", read("a"), {}, 1],
    ["any failure under a stated retry", read("a", { retry: { attempts: 5 } }), {}, 5],
    ["a Retry-After of a day", read("a"), { retryable: true, retryAfterMs: 86_400_000 }, 1],
  ])("%s", (_, step, how, attempts) => {
    expect(run([step], failing("a", how)).job.steps[0].attempts).toHaveLength(attempts);
  });

  test("backoff doubles up to its cap, with jitter that a replay repeats", () => {
    const steps = [read("a", { retry: { attempts: 5, backoff: "1s", max_backoff: "6s" } })];
    const waits = (seed) => run(steps, { ...failing("a"), seed }).waits;
    expect(
      waits("one")
        .map((ms, n) => ms / Math.min(6000, 1000 * 2 ** n))
        .every((ratio) => ratio >= 1 && ratio <= 1.25),
    ).toBe(true);
    expect(waits("one").at(-1)).toBe(6000);
    expect(waits("one")).toEqual(waits("one"));
    expect(waits("one")).not.toEqual(waits("two"));
  });

  test("Retry-After wins", () => {
    expect(run([read("a")], failing("a", { retryable: true, retryAfterMs: 7000 })).waits).toEqual([7000, 7000]);
  });
});
