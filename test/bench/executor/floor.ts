import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import PQueue from "p-queue";
import { argvOf, CONCURRENCY } from "./workloads.ts";

export async function perform(step) {
  if (step.work === "call") return 1;
  const [program, ...args] = argvOf(step);
  return (await promisify(execFile)(program, args)).stdout;
}

export const openLog = (folder) =>
  new Sqlite(join(folder, "log.db")).exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");

/** The least that an executor with a log can do: a queue, the work, and one commit for each start and each end. */
export function prepare(steps, folder, work = perform) {
  const db = openLog(folder).exec("CREATE TABLE log (step, event, output)");
  const log = db.prepare("INSERT INTO log VALUES (?, ?, ?)");
  return () => {
    const queue = new PQueue({ concurrency: CONCURRENCY });
    const done = new Map();
    const logged = async (step) => {
      log.run(step.id, "started", null);
      log.run(step.id, "finished", JSON.stringify(await work(step)));
    };
    for (const step of steps) {
      done.set(
        step.id,
        Promise.all(step.needs.map((need) => done.get(need))).then(() => queue.add(() => logged(step))),
      );
    }
    return Promise.all(done.values());
  };
}
