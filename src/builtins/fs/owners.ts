// The names of the users and groups that own files. As with ls, one that has no name is given by its number.
import { readFileSync } from "node:fs";
import { userInfo } from "node:os";

/** Each line of /etc/passwd and /etc/group starts with `name:password:number`. */
function namesIn(file: string): Map<number, string> {
  try {
    const lines = [...readFileSync(file, "utf8").matchAll(/^([^#:\n]+):[^:\n]*:(\d+):/gm)];
    // If two names share a number, the first counts.
    return new Map(lines.reverse().map(([, name = "", id]) => [Number(id), name]));
  } catch {
    return new Map();
  }
}

/** On macOS, and with a directory service, the present user is not in /etc/passwd. */
function withPresentUser(users: Map<number, string>): Map<number, string> {
  try {
    const { uid, username } = userInfo();
    return users.set(uid, username);
  } catch {
    return users;
  }
}

let users: Map<number, string> | undefined;
let groups: Map<number, string> | undefined;

export function ownersOf({ uid, gid }: { uid: number; gid: number }): { owner: string; group: string } {
  users ??= withPresentUser(namesIn("/etc/passwd"));
  groups ??= namesIn("/etc/group");
  return { owner: users.get(uid) ?? String(uid), group: groups.get(gid) ?? String(gid) };
}
