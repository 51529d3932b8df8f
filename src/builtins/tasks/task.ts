export type Source = "package.json" | "Makefile" | "justfile";

/** A task as its file writes it. */
export interface Definition {
  name: string;
  description: string | null;
  lines: string[];
  /** The names of the tasks that run before it, and after it. Some may be plain files, or be defined elsewhere. */
  before: string[];
  after: string[];
  /** It is a part of other tasks, and is not listed. */
  isPrivate?: boolean;
}

/** What one file defines. */
export interface TaskFile {
  definitions: Definition[];
  /** The lines that set each variable. */
  variables: Map<string, string[]>;
  /** The other files that it takes in, as it names them. */
  includes: string[];
}

/** The lines of a file, with each that ends in a backslash kept together with the next. */
export const logicalLines = (text: string): string[] => text.replaceAll("\r\n", "\n").split(/(?<!\\)\n/);

export const wordsOf = (text = ""): string[] => text.split(/[\s\\]+/).filter(Boolean);

export function addVariable({ variables }: TaskFile, name: string, line: string): void {
  variables.set(name, [...(variables.get(name) ?? []), line.trim()]);
}
