import picomatch from "picomatch";

export interface Glob {
  /** Whether a path, taken from the root of the walk, matches. */
  matches(path: string): boolean;
  /** False if nothing under this folder can match. */
  reachesInto(folder: string): boolean;
  /** Whether a folder's name is spelled out on the way to the files, as `dist` is in `dist/*.js`. */
  goesThrough(name: string): boolean;
  /** Whether its last part is more than stars, so that it asks for certain names. */
  asksForNames: boolean;
}

const WILDCARD = /[*?[{\\]/;
/** An escaped character, a class in brackets, or a character that is special to picomatch but not to `find`. */
const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]/])*\]|[()|+@!^$"]/gs;

export const MATCH_ALL: Glob = {
  matches: () => true,
  reachesInto: () => true,
  goesThrough: () => false,
  asksForNames: false,
};

/** Only `*`, `**`, `?`, `[…]` and `{…}` are special. By default, case matters only in a name with none of them. */
export function compileGlob(written: string, matchCase = !WILDCARD.test(written)): Glob {
  // macOS stores é as an e and an accent, where a keyboard gives one character.
  const glob = written.normalize();
  const escaped = glob.replace(TOKEN, (token) => (token.length === 1 ? `\\${token}` : token));
  // The flag `s` lets a wildcard match a line break in a name.
  const options = { dot: true, posix: true, noextglob: true, nonegate: true, flags: matchCase ? "s" : "is" };
  const pattern = picomatch.makeRe(escaped.replace(/\/+$/, ""), { ...options, fastpaths: false });
  const isAnchored = /\/./.test(glob);
  const fold = (name: string) => (matchCase ? name : name.toLowerCase()).normalize();

  const folders = fold(glob).replace(/^\.\//, "").replace(/\/+$/, "").split("/");
  const lastPart = folders.pop() ?? "";
  const firstWildcard = folders.findIndex((name) => WILDCARD.test(name));
  const fixedFolders = firstWildcard < 0 ? folders : folders.slice(0, firstWildcard);
  const spelledNames = new Set([...folders, ...folders.flatMap((name) => name.split(/[{,}]/))]);

  return {
    matches(path) {
      const subject = (isAnchored ? path : path.slice(path.lastIndexOf("/") + 1)).normalize();
      return subject === glob || pattern.test(subject);
    },
    reachesInto(folder) {
      const names = fold(folder).split("/");
      return fixedFolders.slice(0, names.length).every((name, depth) => name === names[depth]);
    },
    goesThrough: (name) => spelledNames.has(fold(name)),
    asksForNames: /[^*]/.test(lastPart),
  };
}
