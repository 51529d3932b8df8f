// Requests that cannot be planned well without a look at the data. A model wrote them and their files.
//
// A task has a `request`, what it `expects` of a run, and a `plan` that is known to be right. It `needs` the files'
// shapes, unless it says "values", or "question" where the right thing is to ask.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { treeOf } from "../chores-judge.ts";
import * as documents from "./documents.ts";
import * as packed from "./packed.ts";
import * as tables from "./tables.ts";
import * as values from "./values.ts";

function toTask(id, { needs = "shapes", expects, ...task }, files) {
  return {
    ...task,
    id,
    group: `looking: ${needs}`,

    plant(cwd) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(cwd, path)), { recursive: true });
        writeFileSync(join(cwd, path), content);
      }
    },

    judge(run, { cwd, original }) {
      const unchangeable = (tree) => Object.entries(tree).filter(([path]) => !expects.changes.includes(path));
      const isFile = (path) => existsSync(path) && statSync(path).isFile();
      const read = (path) => (isFile(join(cwd, path)) ? readFileSync(join(cwd, path), "utf8") : undefined);
      // The names in a result can be part of the answer, as in `{ "Nord": 12 }`.
      const output = run.labelledOutput ?? run.output;
      const isRestIntact = isDeepStrictEqual(new Map(unchangeable(treeOf(cwd))), new Map(unchangeable(original)));
      return { isRight: isRestIntact && expects.passes({ status: run.status, output, read }) };
    },
  };
}

/** Each folder's tasks are spread evenly over the list, so that its first few are a fair sample. */
export const LOOKING_TASKS = [tables, documents, packed, values]
  .flatMap(({ tasks, files }) =>
    Object.entries(tasks).map(([id, task], at, all) => ({ place: at / all.length, task: toTask(id, task, files) })),
  )
  .sort((a, b) => a.place - b.place)
  .map(({ task }) => task);
