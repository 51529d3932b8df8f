// Finds the models that Ollama and LM Studio serve on this machine. Call it only once a person has agreed to that.

import { isFields, type Value } from "../core/value.ts";
import { fetchFor } from "../drivers/http/fetch.ts";
import type { Home } from "../home/home.ts";

export interface LocalServer {
  program: string;
  base_url: string;
}

const PROGRAMS = [
  { program: "Ollama", variable: "OLLAMA_HOST", port: 11434 },
  { program: "LM Studio", variable: "LM_STUDIO_HOST", port: 1234 },
];
const PATIENCE_MS = 3000;

/** Where each would be. As for Ollama itself, a variable gives a host, a host and port, or a whole address. */
export function localServers(home: Home): LocalServer[] {
  return PROGRAMS.map(({ program, variable, port }) => {
    const given = home.variable(variable)?.trim().replace(/\/$/, "") || "localhost";
    const address = given.includes("://") ? given : `http://${given}${/:\d+$/.test(given) ? "" : `:${port}`}`;
    return { program, base_url: `${address}/v1` };
  });
}

/** The names of a server's chat models. There are none if nothing answers there, or something else does. */
export async function modelsAt(home: Home, { base_url }: LocalServer): Promise<string[]> {
  const reply = (await fetchFor(home)(`${base_url}/models`, { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .catch(() => null)) as Value;
  const models = isFields(reply) && Array.isArray(reply.data) ? reply.data : [];
  const names = models.flatMap((model) => (isFields(model) && typeof model.id === "string" ? model.id : []));
  return names.filter((name) => !/embed/i.test(name));
}
