import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ErrorInfo, ErrorType } from "../../core/errors.ts";
import type { Loading } from "../hooks.ts";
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

type ShownError = Pick<ErrorInfo, "message"> & Partial<Pick<ErrorInfo, "type" | "suggestion">>;

/** The causes that lie outside the page, in the settings or in another program, so that no control can mend them. */
const OUTSIDE_CAUSES: (ErrorType | undefined)[] = ["config_error", "integration_error"];

/** Any other error's suggestion is written for the command line, and so is given only on request. */
function Suggestion({ type, message, suggestion }: ShownError) {
  const [isOpen, setOpen] = useState(false);
  if (!suggestion || message.includes(suggestion)) return null;
  const advice = (
    <p class="muted">
      <Prose text={suggestion} />
    </p>
  );
  if (OUTSIDE_CAUSES.includes(type)) return advice;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>What the command line advises</summary>
      {isOpen && advice}
    </details>
  );
}

interface ProblemProps {
  error?: ShownError;
  kind?: IconName;
  /** What can be done about it on this page. */
  children?: ComponentChildren;
}

export const Problem = ({ error, kind = "failed", children }: ProblemProps) =>
  error ? (
    <Notice kind={kind}>
      <p class="message">
        <Prose text={error.message} />
      </p>
      {children}
      <Suggestion key={error.message} type={error.type} message={error.message} suggestion={error.suggestion} />
    </Notice>
  ) : null;

export const NotInstalled = ({ program, install }: { program: string; install?: string }) => (
  <Problem
    kind="warning"
    error={{ type: "config_error", message: `\`${program}\` is not installed.`, suggestion: install }}
  />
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
