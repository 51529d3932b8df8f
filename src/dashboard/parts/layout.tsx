import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { safeText } from "../../core/text.ts";
import { place, setQuery, useTitle } from "../router.ts";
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

interface PagedProps<T> {
  of: T[];
  size: number;
  class?: string;
  children(item: T): ComponentChildren;
}

/** A list that shows its first `size` items, with a button for more. An empty list shows nothing. */
export function Paged<T>({ of, size, class: kind, children }: PagedProps<T>) {
  const { shown, more } = usePaged(of, size);
  return of.length === 0 ? null : (
    <div class="paged">
      <ul class={kind}>
        {shown.map((item, at) => (
          <li key={at}>{children(item)}</li>
        ))}
      </ul>
      {more}
    </div>
  );
}

/** Untrusted text. If it has more than `after` characters, it shows its start and a button for the whole. */
export function Folded({ text, after }: { text: string; after: number }) {
  const [whole, setWhole] = useState(false);
  if (whole || text.length <= after) return <>{safeText(text)}</>;
  return (
    <>
      {safeText(text.slice(0, after / 3))}…{" "}
      <button type="button" class="link" onClick={() => setWhole(true)}>
        Show all {number(text.length)} characters
      </button>
    </>
  );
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

/**
 * Gives the number of entries to ask the server for, and a button that doubles it up to the server's limit. The number
 * is kept in the URL, so that Back returns to the same list.
 */
export function useLimit() {
  const limit = Number(place.use().query.limit) || 50;
  const more = (found: unknown[]) =>
    found.length === limit && limit * 2 <= 10_000 && <More onClick={() => setQuery({ limit: limit * 2 })} />;
  return { limit, more };
}
