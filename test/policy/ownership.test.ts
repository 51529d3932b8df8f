import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

async function personAndAgent() {
  const person = await sandbox().open();
  const { plan } = await person.plan({ steps: [{ id: "private", value: "for my eyes" }] });
  return { id: plan.id, agent: person.as({ actor: { name: "bot", surface: "library", agent: true } }) };
}

const READS = {
  show: (agent, id) => agent.plans.show(id),
  serialize: (agent, id) => agent.plans.serialize(id),
  diff: (agent, id) => agent.plans.diff(id, id),
  resultOf: (agent, id) => agent.plans.resultOf(id),
  revise: (agent, id) => agent.ask("again", { revise: id }),
  prompt: (agent, id) => agent.planner.prompt("again", { revise: id }),
};
const RUNS = {
  execute: (agent, id) => agent.execute(id),
  plan: (agent, id) => agent.plan(id),
  inputsOf: (agent, id) => agent.plans.inputsOf(id),
  jobs: (agent, id) => agent.jobs.list({ plan: id }),
};

test.each(Object.entries({ ...READS, ...RUNS }))(
  "a prefix of a person's plan tells an agent nothing: %s",
  async (_, use) => {
    const { agent, id } = await personAndAgent();
    await expect(use(agent, id.slice(0, 6))).rejects.toMatchObject({ type: "resource_not_found" });
  },
);

test("with the whole id, an agent can run a person's plan but not read it", async () => {
  const { agent, id } = await personAndAgent();
  for (const read of Object.values(READS)) await expect(read(agent, id)).rejects.toMatchObject({ type: "denied" });
  expect((await agent.execute(id)).job.status).toBe("succeeded");
});

test.each(["show", "logs", "output", "cancel", "resume", "rollback"])(
  "a prefix of a person's job tells an agent nothing: %s",
  async (operation) => {
    const person = await sandbox().open();
    const { job } = await person.execute({ steps: [{ id: "private", value: "for my eyes" }] });
    const agent = person.as({ actor: { name: "bot", surface: "library", agent: true } });
    await expect(agent.jobs[operation](job.id.slice(0, 6))).rejects.toMatchObject({ type: "resource_not_found" });
  },
);
