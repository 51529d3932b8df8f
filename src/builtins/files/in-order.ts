// Calls of one job that work on the same file or folder run in the order in which they started, which is the order that
// a preview shows. Calls on different files still run side by side.
import { statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { unescape as decodeUrl } from "node:querystring";
import type { Call } from "../../drivers/driver.ts";
import type { Session } from "../../drivers/session.ts";
import { osPath } from "../../home/file-names.ts";
import { expandPath, realLocation, realPath } from "../../home/paths.ts";
import { withFormat } from "../../plan/formatted-arguments.ts";
import { untilAborted } from "./until-aborted.ts";

interface Queue {
  /** Settles when the call that came last has begun, or has given up. */
  lastBegun: Promise<unknown>;
  running: Set<{ places: string[]; ended: Promise<unknown> }>;
}

const queues = new WeakMap<Session, Queue>();

/** Runs `work` once no earlier call of the job is still busy with one of this call's paths. */
export async function inOrder<T>(call: Call, work: () => Promise<T>): Promise<T> {
  const queue: Queue = queues.get(call.session) ?? { lastBegun: Promise.resolve(), running: new Set() };
  queues.set(call.session, queue);
  const earlier = queue.lastBegun;

  async function begin(): Promise<{ result: Promise<T> }> {
    await untilAborted(earlier, call.signal);
    for (;;) {
      // An earlier call may have moved a link, so the places are worked out again after each wait.
      const places = pathsOf(call).flatMap(placesOf);
      const rival = [...queue.running].find((other) => overlap(places, other.places));
      if (rival) {
        await untilAborted(rival.ended, call.signal);
        continue;
      }
      const result = work();
      const leave = (): boolean => queue.running.delete(entry);
      const entry = { places, ended: result.then(leave, leave) };
      queue.running.add(entry);
      return { result };
    }
  }

  const begun = begin();
  queue.lastBegun = Promise.allSettled([earlier, begun]).then(() => {});
  return (await begun).result;
}

/** The paths that a call names, and the target that it takes if none is named. */
function pathsOf({ capability: { inputs, builtin }, args, session }: Call): string[] {
  const paths = withFormat(inputs, args, "path");
  if (builtin === "fs.move" && args.in_place) paths.push(join(dirname(String(args.from)), String(args.to)));
  if (builtin === "http.download" && !args.path)
    paths.push(basename(decodeUrl(String(args.url).split(/[?#]/)[0] ?? "")));
  if (builtin === "fs.archive" && !args.to) paths.push(".");
  if (builtin === "fs.unpack" && !args.to) paths.push(".", dirname(String(args.path)));
  if (builtin === "script.change") paths.push(".");
  if (builtin === "notes.write") paths.push(session.home.file("notes"));
  return paths.map((path) => expandPath(path, session.cwd));
}

/** Where an entry is, where it leads, and what its hard links share. Each ends in a slash, so that prefixes compare. */
function placesOf(path: string): string[] {
  const places = [realLocation(path), realPath(path)];
  try {
    const stats = statSync(osPath(path), { throwIfNoEntry: false });
    if (stats?.isFile() && stats.nlink > 1) places.push(`${stats.dev}:${stats.ino}`);
  } catch {
    // The call itself will say what is wrong with the path.
  }
  return places.map((place) => join(place.toLowerCase(), sep));
}

const overlap = (some: string[], others: string[]) =>
  some.some((one) => others.some((other) => one.startsWith(other) || other.startsWith(one)));
