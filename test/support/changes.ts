// Generated trees and file changes, and the means to preview them and to see what they really did.
import {
  chmodSync,
  existsSync,
  linkSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Header } from "tar";
import { microseconds } from "../../src/builtins/files/copy-tree.ts";
import { JobForecast } from "../../src/builtins/preview/index.ts";
import { Session } from "../../src/drivers/session.ts";
import { prepareArguments } from "../../src/engine/call.ts";
import { decodeName, osPath } from "../../src/home/file-names.ts";
import { FORMS, isLinux, NOT_UTF8, randomLine, randomText } from "./trees.ts";

/** Forecasts calls, each as `[id, args]`, as one job of this library's actor would. */
export async function forecastCalls(behest, calls) {
  const { home, cwd, actor, catalog } = behest.context;
  const session = new Session({ home, cwd, actor, root: cwd });
  const job = new JobForecast(session);
  const forecasts = [];
  for (const [id, args] of calls) {
    const capability = catalog.get(id);
    const prepared = prepareArguments(session, capability, args);
    session.admit(capability, prepared);
    forecasts.push(await job.forecast(capability, prepared));
  }
  return { forecasts, session, snapshot: JSON.parse(JSON.stringify(await job.snapshot())) };
}

/** Everything under a folder, by path. A folder has no time here, since that changes with its entries. */
export function readTree(root, folder = "", tree = new Map()) {
  for (const name of readdirSync(osPath(join(root, folder)), "buffer")
    .map(decodeName)
    .sort()) {
    const path = join(folder, name);
    const file = osPath(join(root, path));
    const stats = lstatSync(file);
    // behest keeps a time to the microsecond, so what is below that must not decide the rounding.
    const mtime = Math.round(microseconds(lstatSync(file, { bigint: true }).mtimeNs) / 1000);
    if (stats.isSymbolicLink())
      tree.set(path, { type: "link", target: decodeName(readlinkSync(file, "buffer")), mtime });
    else if (stats.isFile())
      tree.set(path, { type: "file", content: readFileSync(file, "latin1"), mode: stats.mode, mtime });
    else readTree(root, path, tree.set(path, { type: "folder", mode: stats.mode }));
  }
  return tree;
}

// There are few names, so that calls often meet each other's files.
const FOLDERS = ["a", "b", "é [x]"];
const FILES = ["one.txt", "two.txt", "rows.json", "rows.csv", "-n\nl", ...(isLinux ? [NOT_UTF8] : [])];
const ARCHIVES = ["old.tar", "a/old.tar"];
const MODES = ["700", "755", "+x", "go-rwx", "g=u,o+rX"];
const ROWS = { "rows.json": '[{"n":1,"s":"x"}]', "rows.csv": "n,s\n1,x\n2,y\n" };

const randomPath = (random, names = [...FILES, ...FOLDERS]) =>
  [...random.several(2, () => random.pick(FOLDERS)), random.pick(names)].join("/");

/** Fills a folder with text in each encoding, other data, empty folders, links of all kinds, and odd modes and times. */
export function plantTree(root, random, { hardLinks = true } = {}) {
  const files = [];
  const kinds = ["file", "file", "file", "file", "file", "folder", "link", ...(hardLinks ? ["hard link"] : [])];
  for (let made = 0; made < 16; made++) {
    const kind = random.pick(kinds);
    const inner = randomPath(random, kind === "folder" ? FOLDERS : kind === "link" ? undefined : FILES);
    const path = osPath(join(root, inner));
    try {
      mkdirSync(osPath(dirname(join(root, inner))), { recursive: true });
      if (kind === "folder") mkdirSync(path, random.pick([0o755, 0o700]));
      // A link never leads upwards, so it stays inside the tree wherever it is moved to.
      else if (kind === "link") symlinkSync(osPath(randomPath(random)), path);
      else if (kind === "hard link") linkSync(random.pick(files), path);
      else {
        const text = ROWS[inner.split("/").at(-1)] ?? randomText(random);
        const form = random.pick(["utf-8", "utf-8", "utf-8", "utf-8 with a mark", "utf-16le", "windows-1252", "gzip"]);
        writeFileSync(path, FORMS[form](text), { flag: "wx" });
        chmodSync(path, random.pick([0o644, 0o600, 0o755]));
        files.push(path);
      }
      lutimesSync(path, 1e9, 1e9 + random.below(1e6));
    } catch {
      // The name is taken, or a link is in the way.
    }
  }
  for (const archive of ARCHIVES)
    if (existsSync(join(root, dirname(archive), "/"))) plantTar(join(root, archive), random);
}

/** A tar of a few files, whose names meet those of the tree. */
function plantTar(path, random) {
  const blocks = random.several(4, () => {
    const content = Buffer.from(randomText(random));
    const header = Buffer.alloc(512);
    const name = randomPath(random, ["one.txt", "two.txt", "three.txt"]);
    const fields = { path: name, type: "File", size: content.length, mode: random.pick([0o644, 0o700]) };
    new Header({ ...fields, mtime: new Date(1e12) }).encode(header);
    return [header, content, Buffer.alloc(-content.length & 511)];
  });
  writeFileSync(path, Buffer.concat([...blocks.flat(), Buffer.alloc(1024)]));
}

/** A call of any bundled step that changes files, as `[id, args]`. Some of them fail. It mostly names `known` paths. */
export function randomCall(random, known, url) {
  const fresh = (names) => {
    const path = randomPath(random, names);
    known.push(path);
    return path;
  };
  const old = () => (random.below(8) > 0 ? random.pick(known) : fresh());
  const any = () => (random.below(2) > 0 ? old() : fresh());
  const table = () => random.pick([...known.filter((path) => path.includes("rows.")), "rows.csv"]);
  const overwrite = random.below(3) > 0;
  const replace = () => ["text.replace", { path: old(), pattern: random.pick(["o", "a", "ERROR"]), replacement: "é!" }];
  return random.pick([
    () => ["fs.write", { path: any(), content: randomText(random), overwrite }],
    () => ["fs.append", { path: any(), content: randomLine(random) }],
    replace,
    replace,
    () => ["fs.mkdir", { path: any() }],
    () => ["fs.move", { from: old(), to: any(), overwrite }],
    () => ["fs.move", { from: old(), to: fresh(), in_place: true }],
    () => ["fs.copy", { from: old(), to: any(), overwrite }],
    () => ["fs.delete", { path: old(), recursive: random.below(4) > 0 }],
    () => ["fs.archive", { path: old(), to: fresh(["pack.zip", "pack.tar.gz"]), overwrite }],
    () => ["fs.archive-files", { paths: [old(), old()], to: fresh(["pack.zip", "pack.tar.gz"]), overwrite }],
    () => ["fs.unpack", { path: random.pick(ARCHIVES), to: random.pick([".", any()]), overwrite }],
    () => ["fs.chmod", { path: old(), mode: random.pick(MODES), recursive: random.below(2) > 0 }],
    () => ["fs.link", { path: any(), target: old(), hard: random.below(2) > 0, overwrite }],
    () => ["http.download", { url, path: any(), overwrite }],
    () => ["data.write", { path: fresh(Object.keys(ROWS)), value: [{ n: random.below(9) }], overwrite }],
    () => ["data.convert", { from: table(), to: fresh([...Object.keys(ROWS), "rows.yaml"]) }],
  ])();
}
