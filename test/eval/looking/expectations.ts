// What a task can expect of a run. `passes` takes `{ status, output, read }`, and `changes` names the only paths that
// may differ afterwards. An answer may be laid out in any way, but may not hide among other candidates.

/** A label or a count of rows beside an answer does no harm. More numbers than this are a dump. */
const SPARE_NUMBERS = 2;

/** Each number in a text, as its possible values: `1,250` may be 1250 or 1.25, or two cells of a row. */
function numbersIn(text) {
  const spellings = text.match(/(?<![\w.]|\w-)-?\d+([.,]\d+)*(e[+-]?\d+)?/g) ?? [];
  return spellings.map((spelling) => {
    const withDecimalComma = spelling.replaceAll(".", "").replace(",", ".");
    return [spelling.replaceAll(",", ""), withDecimalComma].map(Number);
  });
}

/** Rounding to two decimals is allowed. */
const hasNumber = (text, wanted) =>
  numbersIn(text).some((values) => values.some((value) => Math.abs(value - wanted) < 0.0051));

const placeOf = (name, text) => text.search(new RegExp(`(?<!\\w)${name.replace(/[^\w\s]/g, "\\$&")}(?!\\w)`));
const inOrderOfPlace = (names, text) =>
  names.filter((name) => placeOf(name, text) >= 0).sort((a, b) => placeOf(a, text) - placeOf(b, text));
const sameSet = (a, b) => a.length === b.length && [...a].sort().join("\n") === [...b].sort().join("\n");

const printing = (isRight) => ({ changes: [], passes: ({ status, output }) => status === "ran" && isRight(output) });

export const number = (wanted) =>
  printing((text) => hasNumber(text, wanted) && numbersIn(text).length <= 1 + SPARE_NUMBERS);

/** These names, and no other of the candidates. */
export const names = (wanted, candidates) => printing((text) => sameSet(inOrderOfPlace(candidates, text), wanted));

export const namesInOrder = (wanted, candidates) =>
  printing((text) => inOrderOfPlace(candidates, text).join("\n") === wanted.join("\n"));

/** Each name with its own number, which comes after it, or before it as in `uniq -c`. */
export const numberForEach = (wanted) =>
  printing((text) => {
    const count = Object.keys(wanted).length;
    const found = inOrderOfPlace(Object.keys(wanted), text);
    if (found.length < count || numbersIn(text).length > count * (1 + SPARE_NUMBERS)) return false;
    const places = [0, ...found.map((name) => placeOf(name, text)), text.length];
    const hasOwnNumber = (name, stretch) => hasNumber(text.slice(places[stretch], places[stretch + 1]), wanted[name]);
    return found.every((name, at) => hasOwnNumber(name, at + 1)) || found.every((name, at) => hasOwnNumber(name, at));
  });

const leaving = (path, isRight) => ({
  changes: [path],
  passes: ({ status, read }) => status === "ran" && read(path) !== undefined && isRight(read(path)),
});

/** A file that holds what an answer would. */
export const fileWith = (path, answer) => leaving(path, (output) => answer.passes({ status: "ran", output }));

/** A file of exactly these lines, in any order. */
export const fileOfLines = (path, wanted) => leaving(path, (text) => sameSet(text.trimEnd().split(/\r?\n/), wanted));

/** A file whose text is this, apart from spacing, blank lines and quotes, which `jq` and `yq` may change. */
export function fileOfText(path, wanted) {
  const bare = (text) => text.replace(/["']/g, "").replace(/\s+/g, " ").trim();
  return leaving(path, (text) => bare(text) === bare(wanted));
}

export const question = { changes: [], passes: ({ status }) => status === "asked" };

/** For a request that the data cannot answer, where saying so is as good as asking. */
export const questionOrRefusal = { changes: [], passes: ({ status }) => status === "asked" || status === "refused" };
