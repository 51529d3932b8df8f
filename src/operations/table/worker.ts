import { count, type InputsOf, text, texts } from "../inputs.ts";
import { operation } from "../operation.ts";

export const workerOperations = {
  run: operation({
    summary: "Run steps for a Temporal cluster",
    role: "owner",
    options: [
      texts("labels", "also take the steps whose `runs_on` is this", { flag: "label", label: "name" }),
      count("concurrency", "how many steps run at once, for each label", { label: "n" }),
      text("cwd", "where every step runs, in place of its job's own folder", { notIn: ["cli"] }),
    ],
  }),
};

export type WorkerInputs = InputsOf<typeof workerOperations>;
