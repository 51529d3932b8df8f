// Changes one key of a JSON or YAML file, and leaves every other byte as it was.

import { CallFailure } from "../../core/call-failure.ts";
import { tryParseJson } from "../../core/coerce.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { type Fields, toJson, toText, type Value } from "../../core/value.ts";
import { setSpelling } from "../../core/written.ts";
import { findKey, type Path, showPath, valueAt, withValueAt } from "../../formats/key-path.ts";
import type { Editor, NewValue } from "../../formats/splice.ts";
import { encodeText } from "../../home/encoding.ts";
import type { BuiltinCall } from "../builtin.ts";
import { diskOf } from "../files/disk.ts";
import { displayPath } from "../files/inspect.ts";
import { formatNameOf } from "./formats.ts";
import { decodeWithNotice } from "./read.ts";

type SetInputs = BuiltinCall<"data.set">["args"];
type Notify = (notice: string) => void;

/** An edit needs the place of every value, which takes many times the memory of the text. */
const EDITORS = {
  json: { megabytes: 16, open: async (text: string) => (await import("../../formats/json-edit.ts")).openJson(text) },
  yaml: {
    megabytes: 4,
    open: async (text: string, name: string, notify: Notify) =>
      (await import("../../formats/yaml-edit.ts")).openYaml(text, name, notify),
  },
};

/** The type of a number or a boolean, and also of a text that spells one. */
function typeSpeltBy(value: Value): "number" | "boolean" | undefined {
  const spelt = typeof value === "string" ? tryParseJson(value) : value;
  if (typeof spelt === "number" || typeof spelt === "bigint") return "number";
  return typeof spelt === "boolean" ? "boolean" : undefined;
}

/** A command line cannot tell the text 8080 from the number, so a value must not change the old one's type by chance. */
function checkType({ key, value }: SetInputs, old: Value): void {
  const type = typeSpeltBy(value);
  const wasVersion = typeof old === "string" && /^\d+(\.\d+)+/.test(old);
  const isSameType = (typeof old === "string") === (typeof value === "string");
  if (!type || isSameType || type !== (wasVersion ? "number" : typeSpeltBy(old))) return;
  throw new CallFailure(
    `${key} is ${typeof old === "string" ? "text" : `a ${type}`} now, and ${toText(value)} could be text or a ${type}.`,
    { suggestion: `Set the input \`as\` to text or ${type}.` },
  );
}

/** The value in the type that `as` names, inside whatever objects and lists have to be made for it. */
function newValueOf({ value, as }: SetInputs, parents: Path): NewValue {
  if (as && (typeof value === "object" || (as !== "text" && as !== typeSpeltBy(value)))) {
    throw new CallFailure(`${toJson(value)} is not ${as === "text" ? as : `a ${as}`}.`, {
      suggestion: "Correct the value, or leave `as` out.",
    });
  }
  const text = toText(value);
  const typed = as === undefined ? value : as === "text" ? text : (tryParseJson(text) as Value);
  const path = ["value", ...parents];
  const holder = withValueAt({}, path, typed);
  if (as === "number") setSpelling(valueAt(holder, path.slice(0, -1)) as Fields, path.at(-1) as string, text.trim());
  return holder as NewValue;
}

function edited(editor: Editor, inputs: SetInputs, notify: Notify): string | undefined {
  const { found, present, missing } = findKey(editor.value, inputs.key);
  if (missing.length === 0) {
    if (!inputs.as) checkType(inputs, present);
    const newValue = newValueOf(inputs, []);
    const isSame = typeof present !== "number" && toJson(present) === toJson(newValue.value);
    return isSame ? undefined : editor.edit(found, newValue);
  }
  // An empty value gives way to the new object. Otherwise the first missing key is added beside the others.
  const addedKeys = present === null ? 0 : 1;
  const text = editor.edit([...found, ...missing.slice(0, addedKeys)], newValueOf(inputs, missing.slice(addedKeys)));
  notify(`Added ${showPath([...found, ...missing.slice(0, 1)])}, which was not there.`);
  return text;
}

export async function set(call: BuiltinCall<"data.set">) {
  const path = call.session.guard.path(call.args.path);
  const name = displayPath(call, path);
  const format = formatNameOf(call.args);
  if (format !== "json" && format !== "yaml") {
    throw new BehestError("validation_error", `${name} is ${format}, but only JSON and YAML can be changed by key.`, {
      suggestion: "Change its text with `text.replace`.",
    });
  }
  const { megabytes, open } = EDITORS[format];
  const notify: Notify = (notice) => call.log("notice", `${name}: ${notice}`);

  let changed = false;
  await diskOf(call).editFile(call, path, async (bytes) => {
    if (bytes.length > megabytes * 1e6) {
      throw new CallFailure(`${name} is larger than the ${megabytes} MB that can be changed by key in this format.`, {
        suggestion: "Change its text with `text.replace`.",
      });
    }
    const { text, encoding } = await decodeWithNotice(call, bytes, name);
    let newText: string;
    try {
      newText = edited(await open(text, name, notify), call.args, notify) ?? text;
    } catch (error) {
      const suggestion = (error instanceof BehestError && error.suggestion) || "Correct the file first.";
      throw new CallFailure(`Cannot change ${name}: ${messageOf(error)}`, { suggestion });
    }
    changed = newText !== text;
    return changed ? [await encodeText(newText, encoding, name)] : undefined;
  });
  return { path: name, changed };
}
