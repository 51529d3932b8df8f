import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { changedSince } from "../../../src/builtins/preview/index.ts";
import { decodeText } from "../../../src/home/encoding.ts";
import { forecastCalls, plantTree, randomCall, readTree } from "../../support/changes.ts";
import { library } from "../../support/library.ts";
import { loopback } from "../../support/sandbox.ts";
import { seeded } from "../../support/trees.ts";

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 15) }, (_, index) => index + 1);

const isUnder = (folder, path) => path === folder || path.startsWith(`${folder}/`);
const textOf = async (entry) => (entry ? (await decodeText(Buffer.from(entry.content, "latin1"), "")).text : "");

/** Under a broken link, the system may name a folder on the way as what does not exist. */
const comparable = (message) => message?.toWellFormed().replace(/.* does not exist/s, "… does not exist");

/** Checks that the changes that were shown are all, and only, what turned one tree into the other. */
async function expectChanges(changes, before, after) {
  for (const { path, change, to, bytes, files, diff, mode, link } of changes) {
    if (mode) {
      const modes = [before, after].map((tree) => (tree.get(path).mode & 0o7777).toString(8));
      expect(modes).toEqual([mode.from, mode.to]);
      continue;
    }
    if (link)
      expect(after.get(path).target ?? after.get(path).content).toBe(
        after.get(path).target ? link : after.get(link).content,
      );
    if (change === "added") expect([before.has(path), after.has(path)]).toEqual([false, true]);
    if (change === "modified") expect([before.has(path), after.has(path)]).toEqual([true, true]);
    if (change === "deleted" || change === "moved") expect([before.has(path), after.has(path)]).toEqual([true, false]);
    if (change === "moved") expect(after.get(to)).toEqual(before.get(path));

    const [tree, top] = change === "deleted" ? [before, path] : [after, to ?? path];
    const held = [...tree].filter(([inner, { type }]) => isUnder(top, inner) && type !== "folder");
    expect(files).toBe(tree.get(top).type === "folder" ? held.length : undefined);
    if (bytes !== undefined) expect(bytes).toBe(held.reduce((sum, [, { content = "" }]) => sum + content.length, 0));
    if (diff === undefined) continue;
    const oldText = await textOf(before.get(path));
    const patched = diff.startsWith("\\") ? oldText : applyPatch(oldText, diff, { autoConvertLineEndings: false });
    expect(patched).toBe(await textOf(after.get(path)));
  }

  const shown = changes.flatMap(({ path, to }) => (to ? [path, to] : [path]));
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const [old, now] = [before.get(path), after.get(path)];
    if (shown.some((top) => isUnder(top, path))) continue;
    const isNewParent = !old && shown.some((inner) => isUnder(path, dirname(inner)));
    const isTwin = (twin) => before.get(twin)?.content === old?.content && after.get(twin)?.content === now?.content;
    const isHardLink = old?.type === "file" && shown.some(isTwin);
    if (!isNewParent && !isHardLink) expect(now, path).toEqual(old);
  }
}

test("each call's forecast is what then happens, also where calls meet each other's changes", async () => {
  const { behest, cwd } = await library();
  const { url } = await loopback(() => [{ n: 3 }]);
  const seen = { changes: 0, diffs: 0, problems: 0 };
  for (const seed of SEEDS) {
    const random = seeded(seed * 7919);
    const root = join(cwd, String(seed));
    mkdirSync(root);
    plantTree(root, random);
    const here = behest.as({ cwd: root });
    let before = readTree(root);
    const known = [...before.keys()];
    const calls = Array.from({ length: 14 }, () => randomCall(random, known, url));

    const { forecasts, snapshot, session } = await forecastCalls(here, calls);
    expect(readTree(root)).toEqual(before);
    expect(await changedSince(snapshot, session)).toEqual([]);

    for (const [index, [id, args]] of calls.entries()) {
      const { changes = [], problem } = forecasts[index];
      const { job } = await here.run(id, args, { yes: true });
      const after = readTree(root);
      const failure = job.steps[0].error?.message;
      // What a step makes of a download or an archive is known only when it runs.
      const readsUnknown = /replace|append|convert/.test(id) && changes.some(({ bytes }) => bytes === undefined);
      if ((readsUnknown && failure) || (id === "fs.unpack" && forecasts[index].uncertain)) break;
      try {
        expect(comparable(problem)).toBe(comparable(failure));
        await expectChanges(changes, before, after);
      } catch (error) {
        error.message = `Seed ${seed}, ${JSON.stringify([id, args, forecasts[index]])}: ${error.message}`;
        throw error;
      }
      seen.changes += changes.length;
      seen.diffs += changes.filter(({ diff }) => diff).length;
      seen.problems += problem ? 1 : 0;
      before = after;
    }
  }
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(SEEDS.length);
});
