// What a script finds in the place of a hidden file is a socket that nobody listens on. An empty file would pass for the
// real one, and so would a device once it was in an archive. A socket cannot be opened, and `grep -r` and tar skip it.

import { once } from "node:events";
import { closeSync, existsSync, openSync, renameSync } from "node:fs";
import { createServer } from "node:net";
import type { Home } from "../../home/home.ts";
import { newId } from "../../store/ids.ts";

/** Gives the socket's path. It is made in the home when it is first needed. */
export async function standInOf(home: Home): Promise<string> {
  const path = home.file("hidden-file.sock");
  if (existsSync(path)) return path;
  // A socket's address must be short, and the home's path need not be.
  const folder = openSync(home.path, "r");
  const draft = `/proc/self/fd/${folder}/${newId()}.sock`;
  const server = createServer().listen({ path: draft, exclusive: true });
  try {
    await once(server, "listening");
    // Closing the server deletes the file, if that still has its first name.
    renameSync(draft, path);
    return path;
  } finally {
    server.close();
    closeSync(folder);
  }
}
