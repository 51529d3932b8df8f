import { OPERATIONS } from "../../operations/index.ts";
import type { WorkerInfo } from "../../temporal/contract.ts";
import { action, type Cli, chosenFolder, type DefineCommand } from "../action.ts";
import { declareInputs } from "../operation-command.ts";
import { interruptibly } from "../run-job.ts";
import { notice } from "../views/text.ts";

function announce({ name, address, namespace, task_queue, labels }: WorkerInfo): void {
  const labelled = labels.length > 0 ? `, with the labels ${labels.join(", ")}` : "";
  notice(`Worker ${name} is ready: task queue ${task_queue} at ${address}/${namespace}${labelled}.`);
}

export const worker: DefineCommand = (command) => {
  const readInput = declareInputs(command, OPERATIONS.worker.run);
  function run(cli: Cli) {
    const options = { ...readInput(), cwd: chosenFolder(cli, command), onReady: announce };
    return interruptibly((signal) => cli.behest.worker.run({ ...options, signal }), cli.human);
  }
  command.action(action(run, ({ name }) => `Worker ${name} has stopped.`));
};
