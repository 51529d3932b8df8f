import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type BlobRef, isBlob } from "../../core/blob.ts";
import { toBehestError } from "../../core/errors.ts";
import type { Schema } from "../../core/schema.ts";
import { parseJson, toJson, type Value } from "../../core/value.ts";
import { showSize } from "../../plan/preview-wording.ts";
import { download, pieces, send } from "../client.ts";
import { type Loading, useAction } from "../hooks.ts";
import { Button, Choice } from "../parts/controls.tsx";
import { number } from "../parts/labels.tsx";
import { Loaded, Problem } from "../parts/states.tsx";
import { plain, SHOWN, Text } from "../result/text.tsx";
import { ValueView } from "../result/value.tsx";
import { withQuery } from "../router.ts";
import type { Log } from "./follow.ts";

/** Data up to this size is loaded whole, to be shown as a table. Of anything else, only the start is. */
const LOADED_BYTES = 64 * 1024 * 1024;

/** The server gives a packed table as JSON. */
const isData = ({ parse, bytes }: BlobRef): boolean =>
  (parse === "json" || parse === "packed") && bytes <= LOADED_BYTES;

async function readBlob(path: string, blob: BlobRef, signal: AbortSignal): Promise<Value> {
  if (isData(blob)) return parseJson(await (await send(path, { signal })).text());
  let start = "";
  for await (const piece of pieces(path, signal)) {
    start += piece;
    if (start.length > SHOWN) break;
  }
  return start;
}

function Json({ value }: { value: Value }) {
  // Each item takes at least five characters, so no more than these are shown.
  const text = useMemo(() => toJson(Array.isArray(value) ? value.slice(0, SHOWN / 5 + 1) : value, 2), [value]);
  return <Text text={text} />;
}

interface OutputProps {
  job: string;
  step?: string;
  value: Value;
  type?: Schema;
}

/** An output as people read it, with its JSON one click away. */
export function Output({ job, step, value, type }: OutputProps) {
  const action = useAction();
  const [asJson, setAsJson] = useState(false);
  const [loaded, setLoaded] = useState<Loading<Value>>({});
  const path = withQuery(`jobs/${job}/output`, { step });
  const name = `${job}-${step ?? "output"}`;
  const blob = isBlob(value) ? value : undefined;
  const isBinary = blob?.parse === "binary";
  useEffect(() => {
    if (!blob || isBinary) return;
    const control = new AbortController();
    readBlob(path, blob, control.signal).then(
      (data) => setLoaded({ data }),
      (error) => control.signal.aborted || setLoaded({ error: toBehestError(error) }),
    );
    return () => control.abort();
  }, [path, blob?.$blob]);

  const content = blob ? loaded : { data: value };
  const save = async () => download(name, await (await send(path)).blob());
  const views: [boolean, string][] = [
    [false, Array.isArray(content.data) ? "Table" : "Fields"],
    [true, "JSON"],
  ];
  return (
    <div class="part">
      <div class="line">
        <h3>Output</h3>
        <div class="actions">
          <Button action={action} class="link" onClick={save}>
            Download{blob && ` ${showSize(blob.bytes)}`}
          </Button>
          {content.data !== null && typeof content.data === "object" && (
            <Choice label="How to show it" options={views} value={asJson} onChange={setAsJson} />
          )}
        </div>
      </div>
      <Problem error={action.error} />
      {isBinary ? (
        <p class="muted">It is binary, so it is not shown.</p>
      ) : (
        <Loaded from={content}>
          {(data) => (
            <>
              {/* It is hidden and not removed, so that a table keeps its filter and its order. */}
              <div hidden={asJson}>
                <ValueView value={data} type={type} name={name} />
              </div>
              {asJson && <Json value={data} />}
            </>
          )}
        </Loaded>
      )}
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
