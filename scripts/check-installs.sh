#!/usr/bin/env bash
# Installs the last commit in each way that docs/install.md gives, with the node and npm on PATH, and uses each copy.
set -Eeuo pipefail
trap 'echo "Failed on Node $(node --version): $BASH_COMMAND" >&2' ERR
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export BEHEST_HOME="$scratch/home" npm_config_prefer_offline=true
unset OPENAI_BASE_URL OPENAI_MODEL

# SQLite is compiled once for each Node, against that Node's own headers. Later installs take it as they would a download.
prebuilds="${XDG_CACHE_HOME:-$HOME/.cache}/behest-ci/prebuilds"
sqlite=$(node -p "require('$project/package.json').dependencies['better-sqlite3']")
prebuild="$prebuilds/better-sqlite3-v$sqlite-$(node -p '`node-v${process.versions.modules}-${process.platform}-${process.arch}`').tar.gz"
if [ ! -f "$prebuild" ]; then
  built="$project/node_modules/better-sqlite3"
  if ! node -e "new (require('$built'))(':memory:')" 2>/dev/null; then
    cp -R "$built" "$scratch/sqlite" && built="$scratch/sqlite"
    npm_config_nodedir=$(node -p 'path.resolve(process.execPath, "../..")') CFLAGS=-O0 CXXFLAGS=-O0 \
      npm run build-release --prefix "$built" >"$scratch/compile.log" 2>&1 || { cat "$scratch/compile.log" && exit 1; }
  fi
  mkdir -p "$prebuilds" && tar -czf "$prebuild" -C "$built" build/Release/better_sqlite3.node
fi
export npm_config_better_sqlite3_local_prebuilds="$prebuilds"

install_globally() { npm install --global --prefix "$scratch/$1" --loglevel=error "${@:2}"; }
installed_as() { [ "$("$scratch/$1/bin/behest" upgrade --select data.kind --human)" = "$1" ]; }

echo "A clone, with the README's two commands"
git clone --quiet "$project" "$scratch/clone" && cd "$scratch/clone"
npm start -- ask "show the last 10 commits" --yes | grep "$(git rev-parse --short=7 HEAD)" >/dev/null
npm test -- test/scripts/bundled.test.ts test/home/installation.test.ts
git diff --exit-code

echo "A link"
install_globally link .
installed_as link

echo "A tarball"
npm pack --pack-destination "$scratch" >/dev/null && cd "$scratch"
install_globally tarball --allow-scripts=better-sqlite3 ./behest-*.tgz
installed_as tarball
"$project/scripts/check-package.sh" "$scratch/tarball"

echo "A git URL"
install_globally git --install-links --allow-git=root --allow-scripts=better-sqlite3 "git+file://$scratch/clone"
installed_as git
"$scratch/git/bin/behest" data query --sql "SELECT 6 * 7" | grep 42 >/dev/null

echo "An update, by the command that it gives"
git -C clone -c user.name=Ann -c user.email=ann@example.com commit --quiet --allow-empty -m Newer
sh -c "$(git/bin/behest upgrade --select data.command --human)"
[ "$(git/bin/behest upgrade --select data.commit --human)" = "$(git -C clone rev-parse HEAD)" ]
git/bin/behest sys date >/dev/null

echo "Each install works with Node $(node --version) and npm $(npm --version)."
