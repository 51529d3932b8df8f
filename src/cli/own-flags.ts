// behest takes its own flags from anywhere on the command line, before it knows which capability is called. This file
// refuses a line on which one of them may have been meant for the capability.

import { BehestError } from "../core/errors.ts";
import { quoteWord } from "../core/text.ts";
import { own } from "../core/value.ts";
import type { Capability } from "../plan/capability.ts";
import { OWN_FLAGS } from "../plan/usage.ts";
import { inputFor, isSwitch } from "./capability-flags.ts";

/** One of behest's own flags, as it was written. */
interface FlagUse {
  flag: string;
  name: string;
  value?: string;
  /** The word before it. */
  previous: string;
}

/** behest's own flags that come after the capability's id. Those before it can only be behest's. */
function ownFlagsAfter(firstWordOfId: string, argv: string[]): FlagUse[] {
  const uses: FlagUse[] = [];
  let isAfterId = false;
  for (let at = 0; at < argv.length && argv[at] !== "--"; at++) {
    const [word, previous = ""] = [argv[at] as string, argv[at - 1]];
    const [, flag = "", attached] = /^(-[\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const kind = own(OWN_FLAGS, flag);
    if (kind) {
      const value = kind === "value" ? (attached ?? argv[++at]) : undefined;
      if (isAfterId) uses.push({ flag, name: flag.replace(/^-+/, ""), value, previous });
    } else if (word === firstWordOfId) isAfterId = true;
  }
  return uses;
}

function mayBeMeantForInput({ name, value }: FlagUse, { inputs }: Capability, pairs: string[]): boolean {
  const input = own(inputs, name);
  if (!input) return false;
  if (name === "input") return !Object.keys(inputs).some((known) => value?.startsWith(`${known}=`));
  if (pairs.some((pair) => pair.startsWith(`${name}=`))) return false;
  // `--format md` is plainly behest's when the input has no such choice.
  return value === undefined || !input.enum || input.enum.includes(value);
}

function clashError({ flag, name, value }: FlagUse, { id, inputs }: Capability): BehestError {
  const inputValue = value ?? (isSwitch(inputs[name]) ? "true" : "VALUE");
  const forInput = `For the input, write \`--input ${name}=${quoteWord(inputValue)}\`.`;
  const written = value === undefined ? flag : `${flag} ${quoteWord(value)}`;
  const forBehest = `For behest's flag, put it first: \`behest run ${written} ${id} …\`.`;
  return new BehestError(
    "invalid_argument",
    `${flag} is one of behest's own flags, and ${id} has an input \`${name}\`.`,
    {
      suggestion: name === "input" ? forInput : `${forInput} ${forBehest}`,
    },
  );
}

/** `pairs` are the values of `--input`. An input that is given there leaves its flag to behest. */
export function refuseFlagClash(capability: Capability, firstWordOfId: string, argv: string[], pairs: string[]): void {
  for (const use of ownFlagsAfter(firstWordOfId, argv)) {
    // In `--message --yes hello`, taking `--yes` away would approve the call and make `hello` the message.
    const waiting = use.previous.startsWith("-") && inputFor(capability.inputs, use.previous.replace(/^-+/, ""));
    if (waiting && !isSwitch(capability.inputs[waiting]) && !own(OWN_FLAGS, use.previous)) {
      throw new BehestError(
        "invalid_argument",
        `${use.previous} needs a value, and ${use.flag} is behest's own flag.`,
        {
          suggestion: `If that is the value, write ${use.previous}=${use.flag}.`,
        },
      );
    }
    if (mayBeMeantForInput(use, capability, pairs)) throw clashError(use, capability);
  }
}
