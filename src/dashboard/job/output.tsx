import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { isBlob } from "../../core/blob.ts";
import { toBehestError } from "../../core/errors.ts";
import { safeText } from "../../core/text.ts";
import { toJson, type Value } from "../../core/value.ts";
import { download, pieces, send } from "../client.ts";
import { type Loading, useAction } from "../hooks.ts";
import { Button } from "../parts/controls.tsx";
import { number } from "../parts/labels.tsx";
import { Loaded, Problem } from "../parts/states.tsx";
import { withQuery } from "../router.ts";
import type { Log } from "./follow.ts";

/** A browser lays out this many characters at once without a pause. The rest is a download. */
const SHOWN = 50_000;

/** Colours and cursor moves mean nothing here. */
const TERMINAL_CODES = new RegExp(`${String.fromCharCode(27)}\\[[\\d;?]*[A-Za-z]`, "g");
const plain = (text: string): string => safeText(text.replace(TERMINAL_CODES, ""));

function Text({ text }: { text: string }) {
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

function BlobStart({ path }: { path: string }) {
  const [start, setStart] = useState<Loading<string>>({});
  useEffect(() => {
    const control = new AbortController();
    async function read(): Promise<void> {
      let data = "";
      for await (const piece of pieces(path, control.signal)) {
        data += piece;
        if (data.length > SHOWN) break;
      }
      setStart({ data });
    }
    read().catch((error) => setStart({ error: toBehestError(error) }));
    return () => control.abort();
  }, [path]);
  return <Loaded from={start}>{(text) => <Text text={text} />}</Loaded>;
}

/** An output as text, whatever it holds. */
export function Output({ job, step, value }: { job: string; step?: string; value: Value }) {
  const action = useAction();
  const path = withQuery(`jobs/${job}/output`, { step });
  const text = useMemo(() => (typeof value === "string" ? value : toJson(value, 2)), [value]);
  const blob = isBlob(value) ? value : undefined;
  const save = async () => download(`${job}-${step ?? "output"}`, await (await send(path)).blob());
  return (
    <div class="part">
      <div class="line">
        <h3>Output</h3>
        <Button action={action} class="link" onClick={save}>
          Download{blob && ` ${number(blob.bytes)} bytes`}
        </Button>
      </div>
      <Problem error={action.error} />
      {!blob && <Text text={text} />}
      {blob?.parse === "binary" && <p class="muted">It is binary, so it is not shown.</p>}
      {blob && blob.parse !== "binary" && <BlobStart key={blob.$blob} path={path} />}
    </div>
  );
}

const linesOf = ({ stream, text }: Log): string =>
  stream === "note" || stream === "notice" ? `${text.trimEnd()}\n` : text;

/** What a step printed. It follows the end until the user scrolls away from it. */
export function Logs({ name, logs }: { name: string; logs: Log[] }) {
  const view = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  const all = useMemo(() => logs.map(linesOf).join(""), [logs, logs.length]);
  // A progress bar redraws its line after a carriage return.
  const end = useMemo(() => plain(all.slice(-SHOWN).replace(/\r\n?/g, "\n")), [all]);
  useLayoutEffect(() => {
    if (following.current) view.current?.scrollTo({ top: view.current.scrollHeight });
  }, [end]);
  function onScroll(): void {
    const { scrollHeight, scrollTop, clientHeight } = view.current as HTMLElement;
    following.current = scrollHeight - scrollTop - clientHeight < 24;
  }
  return (
    <div class="part">
      <div class="line">
        <h3>Log</h3>
        <Button class="link" onClick={() => download(`${name}.log`, new Blob([all]))}>
          Download
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre class="output log" ref={view} tabIndex={0} onScroll={onScroll}>
        {end}
      </pre>
      {all.length > SHOWN && <p class="hint">These are the last {number(SHOWN)} characters. The download has all.</p>}
    </div>
  );
}
