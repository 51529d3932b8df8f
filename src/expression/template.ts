// The language inside `${{ … }}`: a subset of JavaScript that changes nothing that it is given, and does no I/O.
// Start here, with `render`. parse.ts and lower.ts read an expression, evaluate.ts runs it, types.ts works out its type
// before it runs, and functions/ has the functions that it can call.

import { toText, type Value } from "../core/value.ts";
import { DeclaredFailure, ExpressionError, excerpt } from "./error.ts";
import { Evaluation, type EvaluationOptions } from "./evaluate.ts";
import { parseExpression } from "./parse.ts";
import { type Argument, childrenOf, type Expression } from "./syntax.ts";
import { mapTexts, OPEN } from "./texts.ts";

export { ExpressionError } from "./error.ts";
export type { Expression } from "./syntax.ts";
export { escapeTemplate, hasExpression, mapTexts } from "./texts.ts";

export interface RenderOptions extends EvaluationOptions {
  /** Encodes a value for its place in a text, given the text before it. One whole expression is not encoded. */
  encode?: (text: string, before: string) => string;
}

const MAX_CACHED = 50_000;
const cache = new Map<string, (string | Expression)[]>();

/** The text's literal parts and expressions, in order. No literal part is empty, unless the text is. */
export function parseTemplate(text: string): (string | Expression)[] {
  if (!text.includes(OPEN)) return [text];
  const known = cache.get(text);
  if (known) return known;
  const parts: (string | Expression)[] = [];
  let at = 0;
  for (let open = text.indexOf(OPEN); open >= 0; open = text.indexOf(OPEN, at)) {
    if (open > at) parts.push(text.slice(at, open));
    const { expression, length } = parseExpression(text.slice(open + OPEN.length));
    parts.push(expression);
    at = open + OPEN.length + length;
  }
  if (at < text.length) parts.push(text.slice(at));
  if (cache.size >= MAX_CACHED) cache.clear();
  cache.set(text, parts);
  return parts;
}

/** Adds each path that a node reads to `paths`. If the node is itself a path, that one is also returned. */
function pathTo(node: Argument, paths: string[][]): string[] | undefined {
  if (node.kind === "name") {
    const path = [node.name];
    paths.push(path);
    return path;
  }
  if (node.kind === "member" && node.key.kind === "literal") {
    const path = pathTo(node.object, paths);
    path?.push(toText(node.key.value));
    return path;
  }
  for (const child of childrenOf(node)) pathTo(child, paths);
  return undefined;
}

/** What a template reads from its scope, each as far as its keys are fixed: `["steps", "orders", "output"]`. */
export function references(template: Value): string[][] {
  const paths: string[][] = [];
  mapTexts(template, (text) => {
    for (const part of parseTemplate(text)) if (typeof part !== "string") pathTo(part.node, paths);
    return null;
  });
  return paths;
}

/** A template that does not parse reads nothing. Typing it reports the fault. */
export function readableReferences(template: Value | undefined): string[][] {
  try {
    return template === undefined ? [] : references(template);
  } catch {
    return [];
  }
}

/** The names that a template reads under `root`: for `steps`, the ids of the steps that it refers to. */
export const namesRead = (template: Value, root: string): string[] =>
  readableReferences(template).flatMap(([first, name]) => (first === root && name ? name : []));

function evaluate({ node, source }: Expression, evaluation: Evaluation): Value {
  try {
    const value = evaluation.value(node);
    // What was built here may share its parts, and so be far larger once it is written out.
    if (!isReference(node)) evaluation.budget.weigh(value);
    return value;
  } catch (error) {
    if (!(error instanceof ExpressionError) || error instanceof DeclaredFailure) throw error;
    throw new ExpressionError(
      `${error.message} in ${OPEN} ${excerpt(source)} }}`,
      error.suggestion,
      error.missingField,
    );
  }
}

const isReference = (node: Argument): boolean =>
  node.kind === "name" || (node.kind === "member" && isReference(node.object));

/** Fills in every expression of a value. A text that is exactly one expression keeps that expression's type. */
export function render(template: Value, scope: Record<string, unknown>, options: RenderOptions = {}): Value {
  const evaluation = new Evaluation(scope, options);
  return mapTexts(template, (text) => {
    const parts = parseTemplate(text);
    const [first = ""] = parts;
    if (parts.length === 1) return typeof first === "string" ? first : evaluate(first, evaluation);
    let rendered = "";
    for (const part of parts) {
      if (typeof part === "string") rendered += part;
      else {
        const filling = evaluation.budget.text(evaluation.asWritten(part.node, evaluate(part, evaluation)));
        rendered += options.encode ? options.encode(filling, rendered) : filling;
      }
    }
    return rendered;
  });
}

export const asTemplate = (source: string): string => `\${{ ${source} }}`;
