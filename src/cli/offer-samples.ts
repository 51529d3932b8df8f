// Asks a person at a terminal whether the model may see some values from their files.

import type { Cli } from "./action.ts";
import { color, indent, safeText, say } from "./views/text.ts";

async function offerSamples(samples: string, signal?: AbortSignal): Promise<boolean> {
  const { confirm } = await import("@clack/prompts");
  // This takes the place of the line that says "Planning…".
  say(`\r\x1b[K${color.bold("The model asks to see these values:")}\n${indent(safeText(samples))}\n`);
  const message = "Send them, for this one request?";
  return (await confirm({ message, initialValue: false, output: process.stderr, signal })) === true;
}

/** The option of `ask` that lets it put the question, if there is a person to answer. */
export function samplesOption(cli: Cli, beforeAsking?: () => void) {
  const allowSamples = (samples: string, signal?: AbortSignal) => {
    beforeAsking?.();
    return offerSamples(samples, signal);
  };
  return cli.interactive ? { allowSamples } : {};
}
