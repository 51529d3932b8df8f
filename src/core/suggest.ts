import { closest, distance } from "fastest-levenshtein";

/** Whether two names differ only in the order of two letters. That is one slip, but counts as two edits. */
const isSwapOf = (name: string, other: string): boolean =>
  name.length === other.length && distance(name, other) === 2 && [...name].sort().join() === [...other].sort().join();

/** "did you mean `author`?" when one of the known names is near enough to be a slip of the hand. */
export function didYouMean(name: string, known: string[]): string | undefined {
  if (known.length === 0) return undefined;
  const nearest = known.find((other) => isSwapOf(name, other)) ?? closest(name, known);
  // A namespace or dashes that both share make them no more alike.
  const lead = /^(.*\.|-+)/.exec(name)?.[0] ?? "";
  const { length } = nearest.startsWith(lead) || lead === `${nearest}.` ? name.slice(lead.length) : name;
  // Any two short names are within two letters of each other.
  const reach = Math.min(length - 1, Math.max(2, length / 3));
  const near = distance(name.toLowerCase(), nearest.toLowerCase()) <= reach;
  return near ? `did you mean \`${nearest}\`?` : undefined;
}

/** The nearest name, or else the names that there are. */
export function suggest(name: string, known: string[], ifNone = "there are none"): string {
  const listed = `${known.slice(0, 30).join(", ")}${known.length > 30 ? ", …" : ""}`;
  return didYouMean(name, known) ?? (known.length > 0 ? `there are: ${listed}` : ifNone);
}
