import { patchScanner } from "../secrets/patches.ts";
import type { ChunkFilter } from "../secrets/replacer.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { Call } from "./driver.ts";

type CallLog = Call["log"];

/** A log that shows no secret, even one that arrives in two chunks. */
export function redactedLog(secrets: Secrets, sink: CallLog): { log: CallLog; flush(): void } {
  const filters: { stdout?: ChunkFilter; stderr?: ChunkFilter } = {};
  const findInPatch = patchScanner();
  const pass: CallLog = (stream, text) => void (text && sink(stream, text));
  return {
    log(stream, text) {
      if (stream === "note" || stream === "notice") return pass(stream, secrets.redact(text));
      if (stream === "stdout") secrets.learn(findInPatch(text), "data");
      filters[stream] ??= secrets.redactStream();
      pass(stream, filters[stream](text));
    },
    flush() {
      for (const stream of ["stdout", "stderr"] as const) pass(stream, filters[stream]?.() ?? "");
    },
  };
}
