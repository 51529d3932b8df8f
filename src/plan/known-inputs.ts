import { type Fields, isFields, mapValues, own, toText, type Value } from "../core/value.ts";
import { hasExpression, parseTemplate, references, render } from "../expression/template.ts";
import { withDefaults } from "./arguments.ts";
import type { Inputs } from "./inputs.ts";

/** What is known of a plan's inputs before it runs. */
export interface KnownInputs {
  /** The inputs that have their value already. */
  known: Fields;
  /** The inputs that are known in part, as text with ‹placeholders›. */
  partial?: Fields;
  /** The inputs that hold a step's output or piped data. */
  data: ReadonlySet<string>;
}

/** The inputs in `pending` stay unknown. Any other that was left out has its default, or is null. */
export function knownInputsOf(
  inputs: Inputs,
  args: Fields,
  pending: ReadonlySet<string>,
  data: ReadonlySet<string>,
): KnownInputs {
  const all = { ...mapValues(inputs, () => null), ...withDefaults(inputs, args) };
  return { known: Object.fromEntries(Object.entries(all).filter(([name]) => !pending.has(name))), data };
}

const READS_CLOCK = /\b(now|today|Date)\b/;

function isKnown(source: string, { known }: KnownInputs): boolean {
  const paths = references(`\${{ ${source} }}`);
  return (
    !READS_CLOCK.test(source) && paths.every(([root, name = ""]) => root === "inputs" && Object.hasOwn(known, name))
  );
}

/** A template with what is known filled in, and the rest as ‹expression›. */
export function fillKnown(template: Value, knownInputs: KnownInputs): { value: Value; known: boolean } {
  const scope = { inputs: knownInputs.known };
  let known = true;
  const fill = (part: Value): Value => {
    if (!hasExpression(part)) return render(part, scope);
    if (Array.isArray(part)) return part.map(fill);
    if (isFields(part)) return mapValues(part, fill);
    const pieces = parseTemplate(part as string).map((piece) => {
      if (typeof piece === "string") return piece;
      if (isKnown(piece.source, knownInputs)) return render(`\${{ ${piece.source} }}`, scope);
      known = false;
      const source = piece.source.trim();
      return own(knownInputs.partial, /^inputs\.(\w+)$/.exec(source)?.[1] ?? "") ?? `‹${source}›`;
    });
    return pieces.length === 1 ? (pieces[0] as Value) : pieces.map(toText).join("");
  };
  const value = fill(template);
  return { value, known };
}

/** Whether a step's output or piped data can end up in this template's value. */
export function carriesData(template: Value, { data }: KnownInputs, itemIsData = false): boolean {
  return references(template).some(([root, name]) => {
    if (root === "inputs") return name === undefined ? data.size > 0 : data.has(name);
    // The error that a handler reads in `job` can quote what a step printed.
    return root === "steps" || root === "job" || (itemIsData && (root === "item" || root === "index"));
  });
}
