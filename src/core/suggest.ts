import { closest, distance } from "fastest-levenshtein";

/** "did you mean `author`?" when one of the known names is near enough to be a slip of the hand. */
export function didYouMean(name: string, known: string[]): string | undefined {
  if (known.length === 0) return undefined;
  const nearest = closest(name, known);
  // Any two short names are within two letters of each other.
  const reach = Math.min(name.length - 1, Math.max(2, name.length / 3));
  const near = distance(name.toLowerCase(), nearest.toLowerCase()) <= reach;
  return near ? `did you mean \`${nearest}\`?` : undefined;
}

/** The nearest name, or else the names that there are. */
export function suggest(name: string, known: string[]): string {
  const listed = `${known.slice(0, 30).join(", ")}${known.length > 30 ? ", …" : ""}`;
  return didYouMean(name, known) ?? (known.length > 0 ? `there are: ${listed}` : "there are none");
}
