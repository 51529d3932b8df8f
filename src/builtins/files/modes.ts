// A file's mode: its permissions, and its setuid, setgid and sticky bits.
import type { FileType } from "./inspect.ts";

export const PERMISSION_BITS = 0o777;
export const MODE_BITS = 0o7777;

/** In octal, as chmod takes it: "644", or "2755". */
export const showMode = (mode: number): string => (mode & MODE_BITS).toString(8).padStart(3, "0");

/** The mode that the system gives a new file or folder. */
export const defaultMode = (type: FileType | "missing"): number => (type === "file" ? 0o666 : 0o777) & ~process.umask();
