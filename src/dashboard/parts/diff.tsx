import { useMemo } from "preact/hooks";
import { Folded, usePaged } from "./layout.tsx";

const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "muted", "\\": "muted" };

/** The lines from the first hunk on. The header only names the file, which the page has done already. */
function linesOf(diff: string): string[] {
  const all = diff.replace(/\n$/, "").split("\n");
  const firstHunk = all.findIndex((line) => line.startsWith("@@"));
  const lines = all.slice(Math.max(0, firstHunk));
  // Carriage returns are kept, to be shown as escapes, only where the lines differ in them, since that may be the whole change.
  const changed = lines.filter((line) => /^[+-]/.test(line));
  const endsDiffer = new Set(changed.map((line) => line.endsWith("\r"))).size > 1;
  return endsDiffer ? lines : lines.map((line) => line.replace(/\r$/, ""));
}

/** A unified diff in colour. It shows `lines` lines at first, with a button for more. */
export function Diff({ text, lines = 40 }: { text: string; lines?: number }) {
  const all = useMemo(() => linesOf(text), [text]);
  const { shown, more } = usePaged(all, lines);
  return (
    <div class="diff">
      <pre>
        {shown.map((line, at) => (
          <div key={at} class={LINE_CLASSES[line.charAt(0)]}>
            <Folded text={line} after={2000} />
          </div>
        ))}
      </pre>
      {more}
    </div>
  );
}
