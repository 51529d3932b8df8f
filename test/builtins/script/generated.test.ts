import { execFileSync } from "node:child_process";
import { test } from "vitest";
import { library } from "../../support/library.ts";
import { compareWithPlain, hasBubblewrap } from "../../support/scripts.ts";
import { seeded } from "../../support/trees.ts";

/** `SCRIPT_SEEDS=300` gives a longer search. */
const SEEDS = Number(process.env.SCRIPT_SEEDS ?? 10);
const TREE = `mkdir -p a/b/c b/a c; for f in x y a/x a/b/x a/b/c/y b/a/y; do echo $f > $f; done; : > a/y; : > b/y; ln -s a l
find . -exec touch -h -d 2020-01-01 {} +`;

/** There are few names, so that commands often meet each other's files. Many of them fail. */
function randomScript(random) {
  const path = () => [...random.several(2, () => random.pick(["a", "b", "c"])), random.pick([..."abcxyl"])].join("/");
  const commands = [
    () => `mv ${path()} ${path()}`,
    () => `mv ${path()} ${path()}`,
    // How much `cp` does before it notices that it copies a folder into itself depends on the disk.
    () => `t=$(mktemp -d); cp -a ${path()} $t/new && mv $t/new ${path()}; rm -r $t`,
    () => `rm -r ${path()}`,
    () => `mkdir -p ${path()}`,
    () => `echo ${random.below(99)} >> ${path()}`,
    () => `chmod ${random.pick(["700", "750"])} ${path()}`,
    () => `ln -sfn ${path()} ${path()}`,
  ];
  return `{ ${Array.from({ length: 12 }, () => random.pick(commands)()).join("; ")}; } 2>/dev/null; true`;
}

test.skipIf(!hasBubblewrap)("generated scripts do what they do under bash", { timeout: 600_000 }, async () => {
  const box = await library();
  const plant = () => execFileSync("bash", ["-c", `find . -mindepth 1 -delete; ${TREE}`], { cwd: box.cwd });
  for (let seed = 1; seed <= SEEDS; seed++) {
    const script = randomScript(seeded(seed));
    await compareWithPlain({ ...box, plant }, script).catch((cause) => Promise.reject(new Error(script, { cause })));
  }
});
