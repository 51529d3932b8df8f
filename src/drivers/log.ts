import type { Call } from "./driver.ts";
import type { Filter } from "./marks.ts";
import type { Secrets } from "./secrets.ts";

type Log = Call["log"];

/** A log that shows no secret, even one that arrives in two chunks. */
export function redactedLog(secrets: Secrets, sink: Log): { log: Log; flush(): void } {
  const filters: { stdout?: Filter; stderr?: Filter } = {};
  const pass: Log = (stream, text) => void (text && sink(stream, text));
  return {
    log(stream, text) {
      if (stream === "note") return pass(stream, secrets.redact(text));
      filters[stream] ??= secrets.redactStream();
      pass(stream, filters[stream](text));
    },
    flush() {
      for (const stream of ["stdout", "stderr"] as const) pass(stream, filters[stream]?.() ?? "");
    },
  };
}
