import { hasExpression, parseTemplate, references, render } from "../expression/template.ts";
import { type Fields, isFields, mapValues, own, toText, type Value } from "../expression/value.ts";
import { withDefaults } from "./arguments.ts";
import type { Inputs } from "./capability.ts";

/** What is known of a plan's inputs before it runs. */
export interface Foresight {
  /** The inputs that have their value already. */
  known: Fields;
  /** The inputs that are known in part, as text with ‹placeholders›. */
  partial?: Fields;
  /** The inputs that hold a step's output or piped data. */
  data: ReadonlySet<string>;
}

/** The inputs in `pending` stay unknown. Any other that was left out has its default, or is null. */
export function foresee(
  inputs: Inputs,
  args: Fields,
  pending: ReadonlySet<string>,
  data: ReadonlySet<string>,
): Foresight {
  const all = { ...mapValues(inputs, () => null), ...withDefaults(inputs, args) };
  return { known: Object.fromEntries(Object.entries(all).filter(([name]) => !pending.has(name))), data };
}

const READS_CLOCK = /\b(now|today|Date)\b/;

function isKnown(source: string, { known }: Foresight): boolean {
  const paths = references(`\${{ ${source} }}`);
  return (
    !READS_CLOCK.test(source) && paths.every(([root, name = ""]) => root === "inputs" && Object.hasOwn(known, name))
  );
}

/** A template with what is known filled in, and the rest as ‹expression›. */
export function preview(template: Value, foresight: Foresight): { value: Value; known: boolean } {
  const scope = { inputs: foresight.known };
  let known = true;
  const fill = (part: Value): Value => {
    if (!hasExpression(part)) return render(part, scope);
    if (Array.isArray(part)) return part.map(fill);
    if (isFields(part)) return mapValues(part, fill);
    const pieces = parseTemplate(part as string).map((piece) => {
      if (typeof piece === "string") return piece;
      if (isKnown(piece.source, foresight)) return render(`\${{ ${piece.source} }}`, scope);
      known = false;
      const source = piece.source.trim();
      return own(foresight.partial, /^inputs\.(\w+)$/.exec(source)?.[1] ?? "") ?? `‹${source}›`;
    });
    return pieces.length === 1 ? (pieces[0] as Value) : pieces.map(toText).join("");
  };
  const value = fill(template);
  return { value, known };
}

/** Whether a step's output or piped data can end up in this template's value. */
export function carriesData(template: Value, { data }: Foresight, itemIsData = false): boolean {
  return references(template).some(([root, name]) => {
    if (root === "inputs") return name === undefined ? data.size > 0 : data.has(name);
    return root === "steps" || (itemIsData && (root === "item" || root === "index"));
  });
}
