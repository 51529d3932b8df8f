import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { safeText } from "../../core/text.ts";
import { useTitle } from "../router.ts";
import { number } from "./labels.tsx";

interface HeadingProps {
  title: string;
  /** For the breadcrumb: the list that this page belongs to, and this page's id. */
  within?: [path: string, label: string, id: string];
  mark?: ComponentChildren;
  children?: ComponentChildren;
}

export function Heading({ title, within, mark, children }: HeadingProps) {
  useTitle(safeText(title));
  return (
    <div class="heading">
      <div>
        {within && (
          <p class="crumbs">
            <a href={`#/${within[0]}`}>{within[1]}</a> / <code>{within[2]}</code>
          </p>
        )}
        <h1>
          {mark}
          <span>{safeText(title)}</span>
        </h1>
      </div>
      {children && <div class="actions">{children}</div>}
    </div>
  );
}

interface CardProps {
  title: string;
  aside?: ComponentChildren;
  /** Adds padding, for content that has no margins of its own. */
  padded?: boolean;
  children: ComponentChildren;
}

export const Card = ({ title, aside, padded, children }: CardProps) => (
  <section class="card" aria-label={title}>
    <header>
      <h2>{title}</h2>
      {aside && <div class="actions">{aside}</div>}
    </header>
    {padded ? <div class="padded stack">{children}</div> : children}
  </section>
);

/** Labelled values. One that is absent is left out. */
export const Facts = ({ of, class: kind }: { of: Record<string, ComponentChildren>; class: string }) => (
  <dl class={kind}>
    {Object.entries(of).map(
      ([label, value]) =>
        value && (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ),
    )}
  </dl>
);

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const label = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={label}>
      <h2 id={label}>{title}</h2>
      {children}
    </dialog>
  );
}

export const More = ({ left, onClick }: { left?: number; onClick(): void }) => (
  <button type="button" class="more" onClick={onClick}>
    Show more {left !== undefined && <span class="muted">({number(left)} left)</span>}
  </button>
);

/** Gives the first items of a long list, and a button that shows more. */
export function usePaged<T>(all: T[], size: number) {
  const [count, setCount] = useState(size);
  const more = all.length > count && <More left={all.length - count} onClick={() => setCount(count * 2)} />;
  return { shown: all.slice(0, count), more };
}

/** A table's head. A column's class aligns it, or drops it from a narrow screen. */
export const Columns = ({ of }: { of: Record<string, string> }) => (
  <thead>
    <tr>
      {Object.entries(of).map(([label, kind]) => (
        <th key={label} class={kind}>
          {label}
        </th>
      ))}
    </tr>
  </thead>
);

/** Gives the number of entries to ask the server for, and a button that doubles it up to the server's limit. */
export function useLimit() {
  const [limit, setLimit] = useState(50);
  const more = (found: unknown[]) =>
    found.length === limit && limit * 2 <= 10_000 && <More onClick={() => setLimit(limit * 2)} />;
  return { limit, more };
}
