import type { ComponentChildren } from "preact";
import type { ErrorInfo } from "../../core/errors.ts";
import type { Loading } from "../hooks.ts";
import { adviceForThePage } from "./advice.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Prose } from "./labels.tsx";

export const Empty = ({ title, children }: { title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);

interface NoticeProps {
  kind: IconName;
  children: ComponentChildren;
}

export const Notice = ({ kind, children }: NoticeProps) => (
  <div class={`notice is-${kind}`} role={kind === "failed" ? "alert" : "status"}>
    <Icon name={kind} />
    <div>{children}</div>
  </div>
);

interface ProblemProps {
  error?: Pick<ErrorInfo, "message" | "suggestion">;
  kind?: IconName;
  children?: ComponentChildren;
}

export const Problem = ({ error, kind = "failed", children }: ProblemProps) =>
  error ? (
    <Notice kind={kind}>
      <p class="message">
        <Prose text={error.message} />
      </p>
      {error.suggestion && !error.message.includes(error.suggestion) && (
        <p class="muted">
          <Prose text={adviceForThePage(error.suggestion)} />
        </p>
      )}
      {children}
    </Notice>
  ) : null;

export const NotInstalled = ({ program, install }: { program: string; install?: string }) => (
  <Problem kind="warning" error={{ message: `\`${program}\` is not installed.`, suggestion: install ?? "" }} />
);

export const Waiting = ({ children = "Loading…" }: { children?: string }) => (
  <p class="loading" role="status">
    <Icon name="running" /> {children}
  </p>
);

/** Renders the data once it has loaded. Until then it shows a spinner or the error. */
export function Loaded<T>({ from, children }: { from: Loading<T>; children: (data: T) => ComponentChildren }) {
  if (from.data !== undefined) return <>{children(from.data)}</>;
  if (!from.error) return <Waiting />;
  return (
    <Problem error={from.error}>
      {from.reload && from.error.type !== "resource_not_found" && (
        <button type="button" onClick={from.reload}>
          Try again
        </button>
      )}
    </Problem>
  );
}
