import { useEffect, useId, useMemo, useState } from "preact/hooks";
import { isBlob } from "../../core/blob.ts";
import { coerceText } from "../../core/coerce.ts";
import { describeFault } from "../../core/errors.ts";
import { typesOf } from "../../core/schema.ts";
import { safeText } from "../../core/text.ts";
import { type Fields, own, toJson, toText, type Value } from "../../core/value.ts";
import { showType } from "../../expression/show-type.ts";
import { checkValue } from "../../plan/arguments.ts";
import { type Input, type Inputs, isRequired } from "../../plan/inputs.ts";
import { holdsMark } from "../../secrets/marks.ts";
import { Form, TextBox } from "./controls.tsx";
import { Folded } from "./layout.tsx";

/** A value with more characters than this, such as piped data, is shown collapsed. */
const FOLDED_AT = 600;

const choicesOf = (input: Input): Value[] | undefined =>
  input.enum ?? (input.type === "boolean" ? [true, false] : undefined);

/** A value as a form field holds it. Browsers turn every line end into a newline. */
const textOf = (value: Value | undefined): string => toText(value).replace(/\r\n?/g, "\n");

/** Whether every line of a text ends in CRLF. An edited one gets those line ends back. */
const hasWindowsLineEnds = (value: Value | undefined): boolean =>
  typeof value === "string" && value.includes("\r\n") && !/(?<!\r)\n/.test(value);

/** What an empty field can stand for, besides a value that is not set. */
const BLANKS = { text: { label: "Empty text", value: "" }, null: { label: "Null", value: null } };
type Blank = keyof typeof BLANKS;

function blanksOf(input: Input): Blank[] {
  const types = typesOf(input);
  const takesText = types.length === 0 || types.includes("string");
  const blanks = [takesText && !choicesOf(input) && "text", types.includes("null") && "null"] as const;
  return blanks.filter((blank) => blank !== false);
}

/** The form field that says what an empty field stands for. */
const blankField = (name: string): string => `blank of ${name}`;

interface FieldProps {
  name: string;
  input: Input;
  value: Value | undefined;
  fault?: string;
}

function Field({ name, input, value, fault }: FieldProps) {
  const id = useId();
  const [text, setText] = useState(textOf(value));
  const [blank, setBlank] = useState(blanksOf(input).find((kind) => BLANKS[kind].value === value));
  const choices = choicesOf(input);
  const fallback = input.default === undefined ? "" : `Default: ${toText(input.default)}`;
  const control = {
    id,
    name,
    required: isRequired(input) && !blank,
    "aria-describedby": `${id}-hint`,
    "aria-invalid": fault !== undefined,
    onInput: ({ target }: Event) => setText((target as HTMLInputElement).value),
  };
  return (
    <div class="field">
      <div class="line">
        <div>
          <label for={id}>{safeText(name)}</label>
          <span class="muted">
            {!choices && showType(input, 1)} {!isRequired(input) && "(optional)"}
          </span>
        </div>
        <div class="actions">
          {text === "" &&
            blanksOf(input).map((kind) => (
              <label key={kind} class="check muted">
                <input
                  type="checkbox"
                  name={blankField(name)}
                  value={kind}
                  checked={blank === kind}
                  onChange={() => setBlank(blank === kind ? undefined : kind)}
                />
                {BLANKS[kind].label}
              </label>
            ))}
        </div>
      </div>
      {choices ? (
        <select {...control}>
          <option value="">{fallback || "Not set"}</option>
          {choices.map(textOf).map((choice) => (
            <option key={choice} value={choice} selected={choice === text}>
              {safeText(choice)}
            </option>
          ))}
        </select>
      ) : (
        <TextBox {...control} class="mono" spellcheck={false} placeholder={fallback} defaultValue={textOf(value)} />
      )}
      <div id={`${id}-hint`}>
        {fault && (
          <p class="fault" role="alert">
            {safeText(fault)}
          </p>
        )}
        <p class="hint">
          {safeText(input.description ?? "")} {/^(array|object)$/.test(String(input.type)) && "Write it as JSON."}
        </p>
      </div>
    </div>
  );
}

/** Reads one field. If it was not edited its original value is kept exactly, and if it was emptied it is not set. */
function read(fields: FormData, name: string, input: Input, value: Value | undefined): Value | undefined {
  if (!fields.has(name)) return value;
  const text = textOf(fields.get(name) as string);
  if (text === "") return own(BLANKS, String(fields.get(blankField(name)) ?? ""))?.value;
  if (text === textOf(value)) return value;
  const choice = choicesOf(input)?.find((one) => textOf(one) === text);
  return choice ?? coerceText(hasWindowsLineEnds(value) ? text.replaceAll("\n", "\r\n") : text, input);
}

/** What is wrong with a value that was typed, if anything. */
function faultOf(name: string, input: Input, value: Value | undefined): string | undefined {
  if (value === undefined) return undefined;
  if (holdsMark(toJson(value)))
    return "It holds a secret, of which only the name is shown. Type its whole value again.";
  const [fault] = checkValue(name, input, value);
  return fault && describeFault({ ...fault, place: fault.place === name ? "" : fault.place });
}

const isSame = (a: Value | undefined, b: Value | undefined): boolean =>
  a === undefined || b === undefined ? a === b : toJson(a) === toJson(b);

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

/** A form with a field for each input. A value that does not fit its input is pointed out at its field. */
export function InputsForm({ inputs, values = {}, stored = values, onSubmit, ...form }: InputsProps) {
  const [faults, setFaults] = useState(new Map<string, string | undefined>());
  const entries = Object.entries(inputs).filter(([, input]) => !input.alias_of);
  useEffect(() => document.querySelector<HTMLElement>("[aria-invalid=true]")?.focus(), [faults]);

  async function submit(fields: FormData): Promise<void> {
    const changed = entries
      .map(([name, input]) => ({ name, input, value: read(fields, name, input, own(values, name)) }))
      .filter(({ name, value }) => !isSame(value, own(stored, name)));
    const found = new Map(changed.map(({ name, input, value }) => [name, faultOf(name, input, value)]));
    setFaults(found);
    if ([...found.values()].some(Boolean)) return;
    await onSubmit(Object.fromEntries(changed.map(({ name, value }) => [name, value ?? null])));
  }
  return (
    <Form {...form} onSubmit={submit} hint="Nothing runs until you have seen the plan.">
      {entries.map(
        ([name, input]) =>
          !isBlob(own(values, name)) && (
            <Field key={name} name={name} input={input} value={own(values, name)} fault={faults.get(name)} />
          ),
      )}
    </Form>
  );
}

function Given({ value }: { value: Value }) {
  const text = useMemo(() => toJson(value), [value]);
  return (
    <code>
      <Folded text={text} after={FOLDED_AT} />
    </code>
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
