// Imports the capabilities and rules that a team's behest server shares. share.ts is the server's side.

import { text } from "node:stream/consumers";
import * as z from "zod";
import { BehestError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { parseJson, toJson } from "../../core/value.ts";
import { connectionFailure } from "../../drivers/http/exchange.ts";
import { parseUrl, send } from "../../drivers/http/send.ts";
import { writePrivate } from "../../home/files.ts";
import type { Home } from "../../home/home.ts";
import { effect, fields } from "../../plan/plan-schema.ts";
import { rulesFile } from "../../policy/team-rules.ts";
import type { Importer } from "../source.ts";
import type { Share } from "./share.ts";

const TIMEOUT_MS = 60_000;

const rule = z.object({
  match: z.string().optional(),
  effect: z.optional(effect),
  action: z.enum(["allow", "ask", "deny"]),
});
const manifest = z.looseObject({ namespace: z.string(), capabilities: z.record(z.string(), fields) });
const skip = z.object({ what: z.string(), reason: z.string() });
const answer = z.object({
  data: z.object({ manifests: z.array(manifest), skipped: z.array(skip), rules: z.array(rule) }),
});

async function* capped(body: AsyncIterable<Buffer>, tooLarge: () => Error): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > LIMITS.file_bytes) throw tooLarge();
    yield chunk;
  }
}

async function fetchShare(server: string, home: Home): Promise<Share> {
  const url = parseUrl(`${server}/api/config`);
  const token = home.variable("BEHEST_SERVER_TOKEN") ?? home.variable("BEHEST_TOKEN");
  const headers = { accept: "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const failure = (problem: string) =>
    new BehestError("integration_error", `${server} ${problem}.`, {
      suggestion: "Check that BEHEST_SERVER is the address of `behest serve`. What was synced before still works.",
    });
  const reply = await send({ method: "GET", url, headers }, { home, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const body = await text(capped(reply.body, () => failure("sent too much"))).catch((error) => {
    throw connectionFailure(url, error, true);
  });
  if (reply.status === 401) {
    throw new BehestError("config_error", `${server} ${token ? "does not know this token" : "needs a token"}.`, {
      suggestion: "Set BEHEST_SERVER_TOKEN to one that its owner made with `behest tokens create NAME --role viewer`.",
    });
  }
  if (reply.status !== 200) throw failure(`answered ${reply.status} ${reply.statusText}`);
  try {
    return answer.parse(parseJson(body)).data as Share;
  } catch {
    throw failure("did not answer as a behest server does");
  }
}

/** The rules are stored first, so that no capability arrives without them. */
export const importSource: Importer = async ({ location }, home) => {
  const { rules, ...imported } = await fetchShare(location, home);
  writePrivate(rulesFile(home), toJson(rules, 2));
  return imported;
};
