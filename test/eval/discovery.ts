// How much of each installed program discovery finds: npm run eval -- --discovery [PROGRAM…]
// What a program lists is read here by a pattern of its own, and never by the parser that is being measured.

import { findProgram } from "../../src/platform/programs.ts";
import { crawl } from "../../src/sources/cli/crawl.ts";
import { Probe } from "../../src/sources/cli/probe.ts";
import { CommandTree } from "../../src/sources/cli/tree.ts";

const SAMPLE_EVERY = 3;
const GIT_GROUPS = [
  "mainporcelain",
  "ancillarymanipulators",
  "ancillaryinterrogators",
  "foreignscminterface",
  "plumbingmanipulators",
  "plumbinginterrogators",
  "synchingrepositories",
];

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** Every command below a heading that ends in "commands", at any depth. */
async function underHeadings(probe, path = []) {
  const lists = captures(
    await probe.ask([...path, "--help"]),
    /^(?:[A-Z][\w ]*)?commands(?: \(\w+\))?:?\n((?: +\S.*\n?)+)/gim,
  );
  const paths = captures(lists.join("\n"), /^ {2,4}([a-z][\w-]*)[:*]? /gm).map((name) => [...path, name]);
  return [...paths, ...(await Promise.all(paths.map((inner) => underHeadings(probe, inner)))).flat()];
}

const topLevel = (args, pattern) => async (probe) => captures(await probe.ask(args), pattern).map((name) => [name]);

const LISTS = {
  git: topLevel([`--list-cmds=${GIT_GROUPS.map((group) => `list-${group}`)}`], /^(.+)$/gm),
  npm: topLevel(["--help"], /(?<=^ {4}(?:[a-z-]+, )*)([a-z-]+)(?=,|$)/gm),
  cargo: topLevel(["--list"], /^ {4}([a-z-]+)(?:$| +(?!alias:|REMOVED:)\S)/gm),
  gh: underHeadings,
  kubectl: underHeadings,
  docker: underHeadings,
  terraform: underHeadings,
  flask: underHeadings,
};

async function measure(program, file) {
  const tree = await CommandTree.open(program, process.env, {});
  const probe = new Probe(file, process.env, 60);
  try {
    const { manifests, skipped } = await crawl(tree, { namespace: program, program }, {});
    const { capabilities } = manifests[0];
    const names = Object.keys(capabilities);
    const listed = (await LISTS[program](probe)).map((path) => path.join(".")).filter((name) => name !== "help");
    const missed = listed.filter((name) => !names.some((found) => `${found}.`.startsWith(`${name}.`)));
    // Those that discovery would not ask for their help are not asked here either.
    const safe = listed.filter(
      (name) => capabilities[name] && !skipped.some(({ what }) => what === `the flags of ${name}`),
    );
    const flags = { listed: 0, missed: [], found: 0, invented: [] };
    const sharedAt = { kubectl: "options", flask: "--help" }[program];
    const shared = sharedAt ? await probe.ask([sharedAt]) : "";
    for (const name of safe.filter((_, at) => at % SAMPLE_EVERY === 0)) {
      const help = await probe.ask([...name.split("."), program === "git" ? "-h" : "--help"]);
      const found = capabilities[name].exec.argv.flatMap(({ flag }) => flag?.replace(/=.*/, "") ?? []);
      const rows = new Set(
        captures(help, /^ {2,6}(?:-\w[,|] ?)?(--?[a-z][\w-]+)/gm).filter((flag) => flag !== "--help"),
      );
      flags.listed += rows.size;
      flags.found += found.length;
      flags.missed.push(...[...rows].filter((flag) => !found.includes(flag)).map((flag) => `${name} ${flag}`));
      const text = (help + shared).replaceAll(/--\[no-\]([\w-]+)/g, "--$1 --no-$1");
      flags.invented.push(...found.filter((flag) => !text.includes(flag)).map((flag) => `${name} ${flag}`));
    }
    const share = (all, wrong) => `${all - wrong.length} of ${all}`;
    console.log(
      `| ${[program, tree.method, share(listed.length, missed), names.length, share(flags.listed, flags.missed), share(flags.found, flags.invented)].join(" | ")} |`,
    );
    for (const [kind, items] of Object.entries({ missed: [...missed, ...flags.missed], invented: flags.invented }))
      if (items.length) console.error(`  ${kind}: ${items.join(", ")}`);
  } finally {
    await Promise.all([tree.close(), probe.close()]);
  }
}

export async function evaluateDiscovery(programs: string[]): Promise<void> {
  console.log(
    "| Program | Read by | Listed commands found | Capabilities | Listed flags found | Found flags in the help |",
  );
  console.log("|---|---|---|---|---|---|");
  for (const program of programs.length > 0 ? programs : Object.keys(LISTS)) {
    const file = findProgram(program, process.env);
    if (file && program in LISTS) await measure(program, file);
    else console.error(`${program} is not installed, or is not one of: ${Object.keys(LISTS).join(", ")}`);
  }
}
