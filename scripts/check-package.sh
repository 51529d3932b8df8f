#!/usr/bin/env bash
# Uses an installed package from another folder, as a user would. The argument is the npm prefix that holds it.
set -Eeuo pipefail
trap 'echo "Failed on Node $(node --version): $BASH_COMMAND" >&2' ERR
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export BEHEST_HOME="$scratch/home" BEHEST_TOKEN=token-for-the-package-check
unset OPENAI_BASE_URL OPENAI_MODEL

prefix=$1
export PATH="$prefix/bin:$PATH"

cd "$scratch" && mkdir work && cd work
echo "# Notes" >notes.md
behest ask "find all the markdown files" --yes | grep notes.md >/dev/null
printf 'item,price\ntea,40\ncake,2\n' >sales.csv
[ "$(behest data query --sql "SELECT sum(price) AS total FROM sales" --tables sales.csv --select 'data[0].total' --human)" = 42 ]
[ -s "$prefix/lib/node_modules/behest/dist/bom.cdx.json" ]

port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })')
behest serve --port "$port" >/dev/null 2>&1 &
server=$!
trap 'kill $server; wait $server || true; rm -rf "$scratch"' EXIT
curl --fail --silent --retry 20 --retry-connrefused --retry-delay 1 "http://127.0.0.1:$port/dashboard/" | grep -qi "<title>"

mkdir node_modules && ln -s "$prefix/lib/node_modules/behest" node_modules/behest
cat >use.mts <<'TS'
import { type Job, open } from "behest";

const behest = await open();
const { plan } = await behest.plan({ steps: [{ id: "sum", value: "${{ 1 + 2 }}" }] });
const { job }: { job: Job } = await behest.execute(plan.id, { yes: true });
// @ts-expect-error The types are real, so this is refused.
await behest.search(job.output).catch(() => {});
await behest.close();
console.log(String(job.output));
TS
"$project/node_modules/.bin/tsc" use.mts --strict --module nodenext --target es2022 \
  --types node --typeRoots "$project/node_modules/@types"
[ "$(node use.mjs)" = 3 ]
echo "The package works on Node $(node --version), and installs as $(du -sh "$prefix" | cut -f1)."
