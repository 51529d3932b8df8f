import { useMemo } from "preact/hooks";
import { safeText } from "../../core/text.ts";
import { number } from "../parts/labels.tsx";

/** A browser lays out this many characters at once without a pause. The rest is a download. */
export const SHOWN = 50_000;

/** Colours and cursor moves mean nothing here. */
const TERMINAL_CODES = new RegExp(`${String.fromCharCode(27)}\\[[\\d;?]*[A-Za-z]`, "g");
export const plain = (text: string): string => safeText(text.replace(TERMINAL_CODES, ""));

export function Text({ text }: { text: string }) {
  const shown = useMemo(() => plain(text.slice(0, SHOWN)), [text]);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre class="output" tabIndex={0}>
        {shown || <span class="muted">Empty text</span>}
      </pre>
      {text.length > SHOWN && <p class="hint">These are the first {number(SHOWN)} characters. The download has all.</p>}
    </>
  );
}
