import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { echoes } from "../support/project.ts";
import { ON_TEMPORAL, onTemporal, team } from "./support.ts";

onTemporal("Projects on Temporal", {}, (server) => {
  it("a worker refuses a project's step until its own home trusts the project", async () => {
    const box = team(server(), { temporal: { wait_for_worker: "2s" } });
    box.write(".behest/capabilities/shop.yaml", echoes("hi"));
    box.write(".behest/plans/inner.yaml", { steps: [{ id: "hello", use: "shop.hello" }] });
    box.write(".behest/plans/outer.yaml", { steps: [{ id: "inner", use: "./inner.yaml" }] });
    const workerHome = `${box.root}/worker`;
    box.write("../worker/config.yaml", readFileSync(`${box.home}/config.yaml`));
    const [behest] = await Promise.all([box.open(), box.worker({ variables: { BEHEST_HOME: workerHome } })]);
    await behest.project.trust({ yes: true });
    expect(JSON.stringify((await behest.execute("workflow.outer", ON_TEMPORAL)).job.error)).toContain("behest trust");

    await box.cli("trust", "--yes", { env: { BEHEST_HOME: workerHome } });
    expect((await behest.execute("workflow.outer", ON_TEMPORAL)).job.output).toBe("hi");
  });
});
