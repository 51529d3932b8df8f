import type { ComponentChildren, ComponentProps } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type AsyncAction, useAction } from "../hooks.ts";
import { place, setQuery } from "../router.ts";
import { Icon } from "./icon.tsx";
import { Problem } from "./states.tsx";

const TYPING_PAUSE_MS = 180;

interface SearchBoxProps {
  label: string;
  text: string;
  onInput(text: string): void;
}

export const SearchBox = ({ label, text, onInput }: SearchBoxProps) => (
  <label class="search">
    <Icon name="search" />
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={text}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
    <kbd>/</kbd>
  </label>
);

export const findSearchBox = () => document.querySelector<HTMLElement>("input[type=search]");

/** A search box whose text is kept in the URL, as the parameter `q`. */
export function Search({ label }: { label: string }) {
  const { q = "", search } = place.use().query;
  const [text, setText] = useState(q);
  const written = useRef(q);
  // Only a change from outside, such as a link, replaces the text. By the time that the box's own text comes back
  // from the URL, more may have been typed.
  useEffect(() => {
    if (q !== written.current) setText(q);
    written.current = q;
  }, [q]);
  useEffect(() => {
    if (text === written.current) return;
    const timer = setTimeout(() => {
      written.current = text;
      setQuery({ q: text });
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  useEffect(() => {
    if (!search) return;
    findSearchBox()?.focus();
    setQuery({ search: undefined });
  }, [search]);
  return <SearchBox label={label} text={text} onInput={setText} />;
}

interface FilterProps {
  name: string;
  label: string;
  options: Record<string, string>;
  fallback?: string;
}

/** A drop-down whose value is kept in the URL, as the parameter `name`. */
export function Filter({ name, label, options, fallback = "" }: FilterProps) {
  const value = place.use().query[name] ?? fallback;
  const all = Object.hasOwn(options, value) ? options : { ...options, [value]: value };
  return (
    <select aria-label={label} value={value} onChange={(event) => setQuery({ [name]: event.currentTarget.value })}>
      {Object.entries(all).map(([choice, text]) => (
        <option key={choice} value={choice}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: [value: T, text: string][];
  value: T | undefined;
  onChange(value: T): void;
}

export const Choice = <T,>({ label, options, value, onChange }: ChoiceProps<T>) => (
  <fieldset class="choice" aria-label={label}>
    {options.map(([option, text]) => (
      <button key={text} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
        {text}
      </button>
    ))}
  </fieldset>
);

function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  (event.target as HTMLTextAreaElement).form?.requestSubmit();
}

/** A text field that grows with its content. Enter submits the form, and Shift+Enter adds a line break. */
export const TextBox = (props: ComponentProps<"textarea">) => (
  <textarea rows={1} onKeyDown={submitOnEnter} {...props} />
);

export function TextField({ label, ...box }: { label: string; name: string } & ComponentProps<"textarea">) {
  return (
    <div class="field">
      <label for={box.name}>{label}</label>
      <TextBox id={box.name} {...box} />
    </div>
  );
}

interface FormProps {
  /** The label of the submit button. */
  submit: string;
  onSubmit(fields: FormData): Promise<unknown>;
  onCancel?(): void;
  danger?: boolean;
  disabled?: boolean;
  hint?: ComponentChildren;
  children?: ComponentChildren;
}

export function Form({ submit, onSubmit, onCancel, danger, disabled, hint, children }: FormProps) {
  const { busy, error, run } = useAction();
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        run(() => onSubmit(fields));
      }}
    >
      {children}
      <Problem error={error} />
      <div class="actions end">
        {hint && <p class="hint">{hint}</p>}
        <div class="actions">
          {onCancel && (
            <button type="button" onClick={onCancel}>
              Close
            </button>
          )}
          <button type="submit" class={danger ? "danger" : "primary"} disabled={disabled} aria-busy={busy}>
            {busy && <Icon name="running" />}
            {submit}
          </button>
        </div>
      </div>
    </form>
  );
}

interface RejectFormProps {
  label: string;
  hint?: string;
  onReject(reason: string | undefined): Promise<unknown>;
  onClose(): void;
}

export const RejectForm = ({ label, hint, onReject, onClose }: RejectFormProps) => (
  <Form
    submit="Reject"
    danger
    hint={hint}
    onCancel={onClose}
    onSubmit={(fields) => onReject(String(fields.get("reason")) || undefined)}
  >
    <TextField label={label} name="reason" placeholder="Optional" />
  </Form>
);

interface ButtonProps {
  /** If this is given, the button shows as busy until `onClick` has finished, and the action keeps any error. */
  action?: AsyncAction;
  onClick(): unknown;
  class?: string;
  children: ComponentChildren;
}

export const Button = ({ action, onClick, class: kind, children }: ButtonProps) => (
  <button
    type="button"
    class={kind}
    aria-busy={action?.busy}
    onClick={(event) => {
      // The second half of a double click must not press whatever has taken this button's place.
      if (event.detail > 1) return;
      if (action) action.run(async () => onClick());
      else onClick();
    }}
  >
    {children}
  </button>
);
