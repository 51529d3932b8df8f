import { createHash } from "node:crypto";
import type { BuiltinCall } from "../builtin.ts";
import { forEachFile } from "../files/each-file.ts";
import { displayPath } from "../files/inspect.ts";
import { chunksOf } from "../files/read-text.ts";

export async function checksum(call: BuiltinCall<"fs.checksum">) {
  const rows: { path: string; checksum: string }[] = [];
  await forEachFile(call, async ({ path }) => {
    const hash = createHash(call.args.algorithm);
    for await (const chunk of chunksOf(call, path)) hash.update(chunk);
    rows.push({ path: displayPath(call, path), checksum: hash.digest("hex") });
  });
  return rows;
}
