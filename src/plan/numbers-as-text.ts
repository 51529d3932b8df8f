// `for_each: [3.9, 3.10]` holds the number 3.1. That does no harm to arithmetic, but `python${{ item }}` would name the
// wrong version. This file follows such numbers through a plan, to find one that ends up in text.

import { type Fields, isFields, own, toJson, type Value } from "../core/value.ts";
import { type Argument, childrenOf } from "../expression/syntax.ts";
import { ExpressionError, mapTexts, parseTemplate } from "../expression/template.ts";
import { HANDLERS } from "./step.ts";

/** A number that is not printed as it was written, such as 3.10. */
export interface RespeltNumber {
  /** The keys that lead to it in its document. */
  path: string[];
  written: string;
  offset: number;
}

/** A name that holds the number, such as `["item", "version"]`. Positions in lists are left out. */
interface Holder {
  name: string[];
  number: RespeltNumber;
}

/** Functions whose result does not show how their argument was written. */
const CALCULATES = /^(Math\..*|Number.*|round|toFixed|toLocaleString|sum|avg|median|count|range|some|every|includes)$/;
const MAKES_TEXT = /^(String|toString|join|replace|replaceAll|padStart|padEnd|encodeURI.*)$/;
/** The parts of a manifest's driver that are text, whatever is put into them. */
const TEXT_PARTS = { exec: ["argv", "env", "stdin", "cwd"], http: ["url", "headers", "query"] };

const withoutPositions = (keys: string[]) => keys.filter((key) => !/^\d+$/.test(key));
const startsWith = (keys: string[], prefix: string[]) => prefix.every((key, index) => keys[index] === key);

/** The name that a node reads, if it is a plain one such as `steps.a.output[0]`. */
function nameOf(node: Argument): string[] | undefined {
  if (node.kind === "name") return [node.name];
  if (node.kind === "parameter") return [`#${node.slot}`];
  if (node.kind !== "member" || node.key.kind !== "literal") return undefined;
  const name = nameOf(node.object);
  return name && withoutPositions([...name, String(node.key.value)]);
}

/** The holders that are left after one field of a value is read. */
const fieldOf = (holders: Holder[], field: string): Holder[] =>
  holders.filter(({ name }) => name[0] === field).map(({ name, number }) => ({ name: name.slice(1), number }));

const isText = (node: Argument): boolean =>
  node.kind === "text" ||
  (node.kind === "literal" && typeof node.value === "string") ||
  (node.kind === "binary" && node.operator === "+" && (isText(node.left) || isText(node.right)));

class Tracer {
  holders: Holder[] = [];
  /** The first number that was found in text. */
  inText: RespeltNumber | undefined;

  /** The numbers that a template's value may hold, each with its name within that value. */
  trace(template: Value | undefined, { isAllText = false } = {}): Holder[] {
    const carried: Holder[] = [];
    mapTexts(template ?? null, (text) => {
      const parts = parseTemplate(text);
      const found = parts.flatMap((part) => (typeof part === "string" ? [] : this.#carriedBy(part.node)));
      if (isAllText || parts.length > 1) this.inText ??= found[0]?.number;
      else carried.push(...found);
      return null;
    });
    return carried;
  }

  #carriedBy(node: Argument): Holder[] {
    const name = nameOf(node);
    if (name) {
      const read = this.holders.filter((holder) => startsWith(holder.name, name) || startsWith(name, holder.name));
      const isLength = name.at(-1) === "length";
      return isLength ? [] : read.map((holder) => ({ ...holder, name: holder.name.slice(name.length) }));
    }
    if (node.kind === "conditional") return [node.yes, node.no].flatMap((branch) => this.#carriedBy(branch));
    const carried = childrenOf(node).flatMap((child) => this.#carriedBy(child));
    const calls = (names: RegExp) => node.kind === "call" && names.test(node.name);
    if (isText(node) || calls(MAKES_TEXT)) {
      // Only a bare number is certain to be printed. Of an object, a function may have taken another field.
      this.inText ??= carried.find((holder) => holder.name.length === 0)?.number;
      return [];
    }
    if (node.kind === "call" && /^(map|flatMap)$/.test(node.name)) return this.#mapped(node.args, carried);
    if (node.kind === "member" && node.key.kind === "literal" && typeof node.key.value === "string") {
      return fieldOf(carried, node.key.value);
    }
    const isCalculated = ["binary", "not", "typeof"].includes(node.kind) || calls(CALCULATES);
    return isCalculated ? [] : carried;
  }

  /** Follows a list's numbers into the function that `map` is given, whose parameter stands for an item. */
  #mapped([, change]: Argument[], items: Holder[]): Holder[] {
    if (change?.kind === "literal") return fieldOf(items, String(change.value));
    if (change?.kind !== "arrow") return [];
    const outer = this.holders;
    const parameter = `#${change.slot}`;
    this.holders = [...outer, ...items.map((holder) => ({ ...holder, name: [parameter, ...holder.name] }))];
    const carried = this.#carriedBy(change.body);
    this.holders = outer;
    return carried;
  }
}

/** The numbers that are written under `path`, or that are carried there, as held by `name`. */
function holdersOf(name: string[], path: string[], numbers: RespeltNumber[], carried: Holder[] = []): Holder[] {
  const written = numbers
    .filter((number) => startsWith(number.path, path))
    .map((number) => ({ number, name: withoutPositions(number.path.slice(path.length)) }));
  return [...written, ...carried].map((holder) => ({ ...holder, name: [...name, ...holder.name] }));
}

/** Traces a plan, or one capability of a manifest. `at` is its place in the document. */
function traceDefinition(definition: Fields, at: string[], numbers: RespeltNumber[]): RespeltNumber | undefined {
  const tracer = new Tracer();
  const inputs = Object.entries(isFields(definition.inputs) ? definition.inputs : {});
  for (const [name, input] of inputs) {
    const isDeclaredNumber = isFields(input) && /number|integer/.test(toJson([input.type, input.items]));
    if (!isDeclaredNumber)
      tracer.holders.push(...holdersOf(["inputs", name], [...at, "inputs", name, "default"], numbers));
  }
  const steps = ["steps", ...HANDLERS].flatMap((list) => {
    const written = definition[list];
    return Array.isArray(written) ? written.map((step, index) => ({ step, place: [...at, list, String(index)] })) : [];
  });
  // A step may read one that is written below it, so the steps are gone through twice.
  for (const { step, place } of [...steps, ...steps]) {
    if (!isFields(step)) continue;
    const outer = tracer.holders;
    const items = holdersOf(["item"], [...place, "for_each"], numbers, tracer.trace(step.for_each));
    tracer.holders = items.length > 0 ? [...outer, ...items] : outer;
    tracer.trace([step.with ?? null, step.if ?? null, step.undo ?? null, step.approve ?? null, step.until ?? null]);
    if (step.use === "data.set" && isFields(step.with)) {
      // This step puts its value into a file's text.
      const values = holdersOf([], [...place, "with", "value"], numbers, tracer.trace(step.with.value));
      tracer.inText ??= values.find(({ name }) => name.length === 0)?.number;
    }
    const output = ["steps", String(step.id), "output"];
    const results = holdersOf(output, [...place, "value"], numbers, tracer.trace(step.value));
    tracer.holders = outer;
    tracer.holders.push(...results);
  }
  tracer.trace([definition.output ?? null, definition.returns ?? null]);
  for (const [name, parts] of Object.entries(TEXT_PARTS)) {
    const driver = own(definition, name);
    if (!isFields(driver)) continue;
    tracer.trace(driver);
    for (const part of parts) tracer.trace(own(driver, part), { isAllText: true });
  }
  return tracer.inText;
}

/** The first of the numbers that a plan or a manifest puts into text, if there is one. */
export function findNumberInText(document: Value, numbers: RespeltNumber[]): RespeltNumber | undefined {
  const readable = numbers.filter(({ path }) => path.some((key) => ["for_each", "value", "default"].includes(key)));
  if (readable.length === 0 || !isFields(document)) return undefined;
  const definitions: [Value, string[]][] = isFields(document.capabilities)
    ? Object.entries(document.capabilities).map(([name, definition]) => [definition, ["capabilities", name]])
    : [[document, []]];
  for (const [definition, at] of definitions) {
    try {
      const found = isFields(definition) && traceDefinition(definition, at, readable);
      if (found) return found;
    } catch (error) {
      // The checker reports an expression that does not parse, with the plan's other faults.
      if (!(error instanceof ExpressionError)) throw error;
    }
  }
  return undefined;
}
