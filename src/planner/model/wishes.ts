// Grants a model's wish to look at files, or to have samples of them.

import { BehestError } from "../../core/errors.ts";
import { toJson } from "../../core/value.ts";
import type { Look } from "../look/index.ts";
import type { Wish } from "./parse-reply.ts";
import { clip } from "./signature.ts";
import type { DraftTask } from "./task.ts";

const MOST_PATHS = 8;
const DECLINED = "The user will not send samples. Plan without them if that needs no guess, or else ask a question.";

function needsSamples({ home, mode }: Look, paths: string[]): BehestError {
  const named = clip(paths.map((path) => toJson(path)).join(", "), 300);
  const atTerminal = mode === "shapes" ? " At a terminal, behest shows you the values and asks." : "";
  return new BehestError(
    "config_error",
    `The model needs to see some values in ${named}, and \`model.look\` is ${mode}.`,
    {
      suggestion: `Give those values in the request, or set \`model.look: samples\` in ${home.file("config.yaml")}.${atTerminal}`,
      data: { samples: paths },
    },
  );
}

/** A text has no shape, so to look at it again is to ask for its lines. With nobody to ask, the model is first told so. */
export function withImpliedSamples(wish: Wish, { look, allowSamples }: DraftTask, earlier: Wish[]): Wish {
  const isAskedTwice = (path: string) => earlier.some((before) => before.look.includes(path));
  const implied = wish.look.filter((path) => look?.isShownAsText(path) && (allowSamples || isAskedTwice(path)));
  return { ...wish, samples: [...wish.samples, ...implied] };
}

/** Adds to what `look` shows, and gives what else the model must be told. */
export async function grantLook(wish: Wish, { look, allowSamples, signal }: DraftTask): Promise<string[]> {
  if (!look) return [];
  const sampled = wish.samples.slice(0, MOST_PATHS);
  if (look.mode === "off" && sampled.length > 0) throw needsSamples(look, sampled);
  const seen = await look.lookAt([...sampled, ...wish.look.slice(0, MOST_PATHS)]);
  const samples = look.newSamples(seen.filter(({ target }) => sampled.includes(target)));
  if (look.mode === "samples" || samples.size === 0) return [];
  if (!allowSamples) throw needsSamples(look, [...samples.keys()]);
  const shown = [...samples].map(([path, lines]) => [toJson(path), ...lines].join("\n  "));
  const isAllowed = await allowSamples(shown.join("\n"), signal);
  if (isAllowed) look.allow(samples);
  return isAllowed ? [] : [DECLINED];
}
