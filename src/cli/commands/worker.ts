import type { WorkerInfo } from "../../engine/temporal/contract.ts";
import { action } from "../action.ts";
import { integer } from "../inputs.ts";
import { interruptibly } from "../running.ts";
import { notice } from "../views/text.ts";
import type { Define } from "./index.ts";

interface Flags {
  label?: string[];
  concurrency?: number;
}

function announce({ name, address, namespace, task_queue, labels }: WorkerInfo): void {
  const labelled = labels.length > 0 ? `, with the labels ${labels.join(", ")}` : "";
  notice(`Worker ${name} is ready: task queue ${task_queue} at ${address}/${namespace}${labelled}.`);
}

export const worker: Define = (command) => {
  command
    .option(
      "--label <name>",
      "also take the steps whose `runs_on` is this; repeatable",
      (label, labels: string[] = []) => [...labels, label],
    )
    .option("--concurrency <n>", "how many steps run at once, for each label", integer)
    .action(
      action(
        (cli, { label, concurrency }: Flags) => {
          const cwd = command.optsWithGlobals().cwd && cli.behest.context.cwd;
          const options = { labels: label, concurrency, cwd, onReady: announce };
          return interruptibly((signal) => cli.behest.worker.run({ ...options, signal }), cli.human);
        },
        ({ name }) => `Worker ${name} has stopped.`,
      ),
    );
};
