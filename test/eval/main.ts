const USAGE = `Usage: npm run eval -- FOLDER [--embeddings MODEL --base-url URL [--api-key-env NAME]] [--json]
       npm run eval -- FOLDER --plans [OPTIONS]

FOLDER is a set (tools.jsonl and queries.jsonl), or holds several. See docs/search.md.`;

const [folder, ...argv] = process.argv.slice(2).filter((argument) => argument !== "--plans");

if (!folder || folder.startsWith("-")) {
  console.error(USAGE);
  process.exitCode = 85;
} else {
  const evaluate = process.argv.includes("--plans")
    ? (await import("./plans.ts")).evaluatePlans
    : (await import("./retrieval.ts")).evaluateRetrieval;
  await evaluate(folder, argv).catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
