const USAGE = `Usage: npm run eval -- FOLDER [--embeddings MODEL --base-url URL [--api-key-env NAME]] [--json]
       npm run eval -- FOLDER --plans [OPTIONS]
       npm run eval -- FOLDER --formats
       npm run eval -- FOLDER --scripts
       npm run eval -- [FOLDER --chores] [--looking] [--system NAMES] [OPTIONS]
       npm run eval -- --discovery [PROGRAM…]

FOLDER is a set (tools.jsonl and queries.jsonl), or holds several.
With --formats it holds supercli/ and unicli/.
With --scripts it holds requests.jsonl and tree.tar.gz.
With --chores it holds the same two files.
docs/benchmarks.md says what each one measures.`;

const mode = process.argv.find((argument) => /^--(plans|formats|scripts|chores|looking|discovery)$/.test(argument));
const words = process.argv.slice(2).filter((argument) => argument !== mode);

async function evaluate(): Promise<unknown> {
  if (mode === "--discovery") return (await import("./discovery.ts")).evaluateDiscovery(words);
  if (mode === "--chores" || mode === "--looking") return (await import("./tasks.ts")).evaluateTasks([mode, ...words]);
  const [folder, ...argv] = words;
  if (!folder || folder.startsWith("-")) throw Object.assign(new Error(USAGE), { exitCode: 85 });
  if (mode === "--formats") return (await import("./formats.ts")).evaluateFormats(folder);
  if (mode === "--scripts") return (await import("./scripts.ts")).evaluateScripts(folder);
  if (mode === "--plans") return (await import("./plans.ts")).evaluatePlans(folder, argv);
  return (await import("./retrieval.ts")).evaluateRetrieval(folder, argv);
}

await evaluate().catch((error) => {
  console.error(error.message);
  process.exitCode = error.exitCode ?? 1;
});
