import { isBlob } from "../core/blob.ts";
import { type Fields, isFields, mapValues, own, toText, type Value } from "../core/value.ts";
import { asTemplate, parseTemplate, references, render } from "../expression/template.ts";
import { plainMark } from "../secrets/marks.ts";
import { secretScope } from "../secrets/scope.ts";
import type { Capability } from "./capability.ts";

/** Fills in a manifest's templates for one call: for real in a driver, and with placeholders for review. */
export interface Filler {
  capability: Capability;
  args: Fields;
  preview?: boolean;
  fill(template: Value): Value;
}

/** The inputs that a template reads. */
export const inputsRead = (template: Value, capability: Capability): string[] => [
  ...new Set(
    references(template).flatMap(([root, name]) => (root === "inputs" ? (name ?? Object.keys(capability.inputs)) : [])),
  ),
];

/** The inputs that a template reads and that can have any value, because the manifest gives them no `enum`. */
export const openInputs = (template: Value, capability: Capability): string[] =>
  inputsRead(template, capability).filter((name) => {
    const input = own(capability.inputs, name);
    return !input?.enum && !input?.items?.enum;
  });

/** The name of the input, if a template is just `${{ inputs.NAME }}`. */
export const soleInput = (template: Value | undefined): string | undefined =>
  typeof template === "string" ? /^\$\{\{\s*inputs\.(\w+)\s*\}\}$/.exec(template)?.[1] : undefined;

/** What `inputs` holds in a manifest: one that was left out is null. */
export const inputScope = ({ inputs }: Capability, args: Fields): Fields => ({
  ...mapValues(inputs, () => null),
  ...args,
});

/** A field that is null only because its input was left out is left out too. */
export function createFiller(capability: Capability, args: Fields, fillText: (template: string) => Value): Filler {
  const isLeftOut = (template: Value) =>
    typeof template === "string" && inputsRead(template, capability).every((name) => own(args, name) !== null);
  const fill = (template: Value): Value => {
    if (typeof template === "string") return fillText(template);
    if (Array.isArray(template)) return template.map(fill);
    if (!isFields(template)) return template;
    return Object.fromEntries(
      Object.entries(template).flatMap(([name, field]) => {
        const value = fill(field);
        return value === null && isLeftOut(field) ? [] : [[name, value]];
      }),
    );
  };
  return { capability, args, fill };
}

/** Arguments for people to read: a stored output is just its size. */
export const withoutBlobs = (args: Fields): Fields =>
  mapValues(args, (value) => (isBlob(value) ? `‹${value.bytes} bytes›` : value));

const SECRET_NAMES = secretScope(plainMark);

/** `unknown` names the arguments that hold placeholders: nothing can be computed from those yet. */
export function previewFiller(capability: Capability, args: Fields, unknown: Set<string> = new Set()): Filler {
  const scope = { inputs: inputScope(capability, withoutBlobs(args)), secrets: SECRET_NAMES };
  const fillExpression = (source: string): Value => {
    const template = asTemplate(source);
    const isPlain = /^\s*inputs(\.\w+|\["[^"]*"\])?\s*$/.test(source);
    const read = inputsRead(template, capability);
    const waits = read.some((name) => unknown.has(name) || isBlob(args[name]));
    if (!waits || isPlain) return render(template, scope);
    // The plan's own expression tells a reviewer more than the manifest's does, unless that can add a flag.
    const mayAddFlag = /["']--?[a-z]/i.test(source);
    const onlyValue = read.length === 1 && !mayAddFlag ? args[read[0] as string] : undefined;
    const placeholder = typeof onlyValue === "string" ? /^‹([^‹›]*)›$/.exec(onlyValue)?.[1] : undefined;
    return placeholder ? `‹from ${placeholder}›` : `‹${source.trim()}›`;
  };
  const fillText = (template: string): Value => {
    const parts = parseTemplate(template).map((part) =>
      typeof part === "string" ? part : fillExpression(part.source),
    );
    return parts.length === 1 ? (parts[0] as Value) : parts.map(toText).join("");
  };
  return { ...createFiller(capability, args, fillText), preview: true };
}
