import { describe, expect, test } from "vitest";
import { lab, statusesOf, step } from "../support/lab.ts";

const yes = { yes: true };
const never = step("check", "look", { if: false });

describe("a skip", () => {
  test.each([
    ["needs", { needs: ["check"] }, "skipped"],
    [
      "needs, on a step that also reads it",
      { needs: ["check"], with: { name: "a${{ steps.check.output }}" } },
      "skipped",
    ],
    ["needs, on a for_each", { needs: ["check"], for_each: [1], if: "${{ item > 0 }}" }, "skipped"],
    ["needs, with an if that reads its output", { needs: ["check"], if: "${{ !steps.check.output }}" }, "skipped"],
    ["after", { after: ["check"] }, "succeeded"],
    ["a reference", { with: { name: "a${{ steps.check.output }}" } }, "succeeded"],
    [
      "needs, with an if that reads its status",
      { needs: ["check"], if: "${{ steps.check.status !== '' }}" },
      "succeeded",
    ],
  ])("through %s", async (_, options, status) => {
    const steps = [never, step("tag", "mark", options), step("push", "mark", { needs: ["tag"] })];
    const { job } = await (await lab().open()).execute({ steps }, yes);
    expect(job.status).toBe("succeeded");
    expect(statusesOf(job)).toEqual({ check: "skipped", tag: status, push: status });
  });

  test("of items does not spread", async () => {
    const each = step("each", "look", { for_each: [1], if: "${{ item > 1 }}" });
    const { job } = await (await lab().open()).execute(
      { steps: [each, step("tag", "mark", { needs: ["each"] })] },
      yes,
    );
    expect(statusesOf(job).tag).toBe("succeeded");
  });

  test("by a person does not spread, also in a later resume, and one by an if still does", async () => {
    const box = lab();
    const behest = await box.open();
    const steps = [
      never,
      step("first", "flaky"),
      step("second", "flaky", { after: ["first"] }),
      step("runs", "mark", { needs: ["first", "second"] }),
      step("skipped", "mark", { needs: ["check", "second"] }),
    ];
    const { id } = (await behest.execute({ steps }, yes)).job;
    await behest.jobs.resume(id, { skip: ["first"] });
    box.go();
    expect((await behest.jobs.resume(id)).job.status).toBe("succeeded");
    expect(box.marks()).toEqual(["runs"]);
  });

  test("is shown in the dry run, and an export keeps what was written", async () => {
    const box = lab();
    const steps = [
      never,
      step("tag", "mark", { needs: ["check"] }),
      step("push", "mark", { needs: ["tag"] }),
      step("note", "mark", { after: ["push"], with: { name: "a${{ steps.check.output }}" } }),
    ];
    const { plan } = await (await box.open()).plan({ steps });
    expect(plan.steps[3].needs).toEqual(["push", "check"]);
    const { stdout } = await box.cli("plans", "show", plan.id, "--human");
    expect(stdout).toMatch(/a skip also skips tag, push\n.*needs check.*after push, check/s);
    const exported = await box.cli("plans", "export", plan.id, "--format", "json", "--human");
    expect(JSON.parse(exported.stdout).steps).toEqual(steps);
  });
});
