import { safeText } from "../../core/text.ts";
import type { FileChange } from "../../plan/preview.ts";
import { countOf, modeOrLinkOf, showSize } from "../../plan/preview-wording.ts";
import { Diff } from "../parts/diff.tsx";

/** A name stays on one line, so that one with a line break in it cannot pass for two files. */
export const FileName = ({ path }: { path: string }) => (
  <code>{safeText(path.replaceAll("\n", "\\n").replaceAll("\t", "\\t"))}</code>
);

/** What happens to one file or folder, with its diff if it has one. */
export function FileRow({ file }: { file: FileChange }) {
  const { path, change, to, bytes, files, diff } = file;
  const sizes = [files !== undefined && `folder, ${countOf(files, "file")}`, bytes !== undefined && showSize(bytes)];
  return (
    <>
      <div class="file">
        <span class={`badge is-${change}`}>{change}</span>
        <span>
          <FileName path={path} />
          {to !== undefined && (
            <>
              {" → "}
              <FileName path={to} />
            </>
          )}
        </span>
        <span class="muted number">{safeText(modeOrLinkOf(file) ?? sizes.filter(Boolean).join(", "))}</span>
      </div>
      {diff && <Diff text={diff} />}
    </>
  );
}
