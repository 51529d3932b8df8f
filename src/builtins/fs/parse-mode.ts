// Reads a mode as GNU chmod does: in octal, such as 644, or as changes, such as u+x,go-w.
import { BehestError } from "../../core/errors.ts";
import { defaultMode, MODE_BITS, PERMISSION_BITS } from "../files/modes.ts";

/** Gives a file's or a folder's new mode from its present one. */
export type ModeChange = (mode: number, isFolder: boolean) => number;

const OCTAL = /^0*[0-7]{3,4}$/;
const CLAUSE = /^([ugoa]*)((?:[-+=](?:[ugo]|[rwxXst]*))+)$/;

const EXECUTE_BITS = 0o111;
const SET_ID_BITS = 0o6000;
const BITS_BY_LETTER: Record<string, number> = {
  ...{ u: 0o4700, g: 0o2070, o: 0o1007, a: MODE_BITS },
  ...{ r: 0o444, w: 0o222, x: EXECUTE_BITS, s: SET_ID_BITS, t: 0o1000 },
};
const SHIFT_BY_CLASS: Record<string, number> = { u: 6, g: 3, o: 0 };

const bitsOf = (letters: string): number =>
  [...letters].reduce((bits, letter) => bits | (BITS_BY_LETTER[letter] ?? 0), 0);

export function parseMode(text: string): ModeChange {
  if (OCTAL.test(text)) {
    // A shared folder relies on its setgid bit, so only a mode of five digits clears that.
    const keptByFolders = text.length < 5 ? SET_ID_BITS : 0;
    return (mode, isFolder) => Number.parseInt(text, 8) | (isFolder ? mode & keptByFolders : 0);
  }
  const changes = text.split(",").flatMap((clause) => {
    const [, who, actions] = CLAUSE.exec(clause) ?? [];
    if (who !== undefined && actions) return actions.split(/(?=[-+=])/).map((action) => changeFor(who, action));
    throw new BehestError("validation_error", `${text} is not a mode.`, {
      suggestion: "Write three or four octal digits, such as 644, or changes such as +x or u+w,go-rwx.",
    });
  });
  return (before, isFolder) => changes.reduce((mode, change) => change(mode, isFolder), before);
}

/** `action` is such as `+rw` or `=u`. */
function changeFor(who: string, action: string): ModeChange {
  const [operator, letters] = [action.charAt(0), action.slice(1)];
  // If it says for nobody, it is for all, apart from what the umask withholds.
  const affected = who ? bitsOf(who) : defaultMode("folder") | (MODE_BITS & ~PERMISSION_BITS);
  return (mode, isFolder) => {
    const bits = bitsNamed(letters, mode, isFolder) & affected;
    if (operator === "+") return mode | bits;
    if (operator === "-") return mode & ~bits;
    const keptByFolders = isFolder && !letters.includes("s") ? SET_ID_BITS : 0;
    const cleared = bitsOf(who || "a") & ~keptByFolders;
    return (mode & ~cleared) | bits;
  };
}

function bitsNamed(letters: string, mode: number, isFolder: boolean): number {
  const shift = SHIFT_BY_CLASS[letters];
  // The permissions of one class are copied to all three.
  if (shift !== undefined) return ((mode >> shift) & 0o7) * 0o111;
  const mayExecute = letters.includes("X") && (isFolder || (mode & EXECUTE_BITS) !== 0);
  return bitsOf(letters) | (mayExecute ? EXECUTE_BITS : 0);
}
