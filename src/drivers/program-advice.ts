/** What a failed program printed, and what to do about it. Neither is a matter of the call's arguments. */
const KNOWN_COMPLAINTS: [printed: RegExp, advice: string][] = [
  [/not a git repository/i, "Run it in a git repository, or name one with --cwd."],
  [/terminal|\btty\b|editor/i, "Steps have no terminal or editor: give the program its answers as arguments or stdin."],
];

export const adviceOnComplaint = (printed: string): string | undefined =>
  KNOWN_COMPLAINTS.find(([pattern]) => pattern.test(printed))?.[1];

export const argumentsAdvice = (id: string): string => `If an argument is at fault, see \`behest inspect ${id}\`.`;
