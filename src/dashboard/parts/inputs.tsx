import { useId, useMemo, useState } from "preact/hooks";
import { isBlob } from "../../core/blob.ts";
import { coerceText } from "../../core/coerce.ts";
import { BehestError } from "../../core/errors.ts";
import { safeText } from "../../core/text.ts";
import { type Fields, own, toJson, toText, type Value } from "../../core/value.ts";
import { showType } from "../../expression/show-type.ts";
import { type Input, type Inputs, isRequired } from "../../plan/inputs.ts";
import { holdsMark } from "../../secrets/marks.ts";
import { Button, Form, TextBox } from "./controls.tsx";
import { number } from "./labels.tsx";

/** A value with more characters than this, such as piped data, is shown collapsed. */
const FOLDED_AT = 600;

const choicesOf = (input: Input): Value[] | undefined =>
  input.enum ?? (input.type === "boolean" ? [true, false] : undefined);

/** A value as a form field holds it. Browsers turn every line end into a newline. */
const textOf = (value: Value | undefined): string => toText(value).replace(/\r\n?/g, "\n");

function Field({ name, input, value }: { name: string; input: Input; value: Value | undefined }) {
  const id = useId();
  const choices = choicesOf(input);
  const fallback = input.default === undefined ? "" : `Default: ${toText(input.default)}`;
  const control = { id, name, required: isRequired(input) && value !== "", "aria-describedby": `${id}-hint` };
  return (
    <div class="field">
      <div>
        <label for={id}>{safeText(name)}</label>
        <span class="muted">
          {!choices && showType(input, 1)} {!isRequired(input) && "(optional)"}
        </span>
      </div>
      {choices ? (
        <select {...control}>
          <option value="">{fallback || "Not set"}</option>
          {choices.map(textOf).map((choice) => (
            <option key={choice} value={choice} selected={choice === textOf(value)}>
              {safeText(choice)}
            </option>
          ))}
        </select>
      ) : (
        <TextBox {...control} class="mono" spellcheck={false} placeholder={fallback} defaultValue={textOf(value)} />
      )}
      <p id={`${id}-hint`} class="hint">
        {safeText(input.description ?? "")} {/^(array|object)$/.test(String(input.type)) && "Write it as JSON."}
      </p>
    </div>
  );
}

/** Reads one field. If it was not edited its original value is kept exactly, and if it was emptied it is null. */
function read(fields: FormData, name: string, input: Input, value: Value = null): Value {
  const text = textOf(fields.get(name) as string | null);
  if (!fields.has(name) || text === textOf(value)) return value;
  if (text === "") return null;
  return choicesOf(input)?.find((choice) => textOf(choice) === text) ?? coerceText(text, input);
}

interface InputsProps {
  inputs: Inputs;
  /** What the fields start with. */
  values?: Fields;
  /** The values that the server already has. They are not sent again. */
  stored?: Fields;
  submit: string;
  onSubmit(changed: Fields): Promise<unknown>;
  onCancel?(): void;
}

/** A form with a field for each input. The server validates the values. */
export function InputsForm({ inputs, values = {}, stored = values, onSubmit, ...form }: InputsProps) {
  const entries = Object.entries(inputs);
  async function submit(fields: FormData): Promise<unknown> {
    const changed = entries
      .map(([name, input]) => [name, read(fields, name, input, own(values, name))] as const)
      .filter(([name, value]) => toJson(value) !== toJson(own(stored, name)));
    const masked = changed.find(([, value]) => holdsMark(toJson(value)));
    if (!masked) return onSubmit(Object.fromEntries(changed));
    throw new BehestError("invalid_argument", `\`${masked[0]}\` holds a secret, of which only the name is shown.`, {
      suggestion: "Type its whole value again.",
    });
  }
  return (
    <Form {...form} onSubmit={submit} hint="Nothing runs until you have seen the plan.">
      {entries.map(
        ([name, input]) =>
          !isBlob(own(values, name)) && <Field key={name} name={name} input={input} value={own(values, name)} />,
      )}
    </Form>
  );
}

function Given({ value }: { value: Value }) {
  const text = useMemo(() => toJson(value), [value]);
  const [whole, setWhole] = useState(false);
  if (whole || text.length <= FOLDED_AT) return <code>{safeText(text)}</code>;
  return (
    <>
      <code>{safeText(text.slice(0, FOLDED_AT / 3))}…</code>{" "}
      <Button class="link" onClick={() => setWhole(true)}>
        Show all {number(text.length)} characters
      </Button>
    </>
  );
}

export function InputValues({ inputs, values }: { inputs: Inputs; values: Fields }) {
  return (
    <dl class="values">
      {Object.entries(inputs).map(([name, input]) => {
        const value = own(values, name) ?? input.default;
        return (
          <div key={name}>
            <dt>{safeText(name)}</dt>
            <dd>
              {value === undefined ? (
                <span class={isRequired(input) ? "badge is-write" : "muted"}>
                  {isRequired(input) ? "needs a value" : "not set"}
                </span>
              ) : (
                <Given value={value} />
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
