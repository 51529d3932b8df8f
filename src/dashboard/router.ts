import { useEffect } from "preact/hooks";
import { store } from "./store.ts";

export type Query = Record<string, string | number | boolean | undefined>;

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length > 0
    ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
    : path;
}

function parseLocation() {
  const [, section = "", id = "", query] = /^#\/([^/?]*)\/?([\w.%-]*)[^?]*\??(.*)/.exec(location.hash) ?? [];
  return { section, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * The current route. It is kept in the URL's fragment, so every view has a link, and no sign-in code or id reaches a
 * proxy's log.
 */
export const place = store(parseLocation());
addEventListener("hashchange", () => place.set(parseLocation()));

export function go(path: string): void {
  location.hash = `/${path}`;
}

/** Like `go`, but it adds no entry to the browser's history. */
export function replace(path: string): void {
  history.replaceState(history.state, "", `#/${path}`);
  place.set(parseLocation());
}

export function setQuery(changes: Query): void {
  const { section, id, query } = place.get();
  replace(withQuery(id ? `${section}/${id}` : section, { ...query, ...changes }));
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title.slice(0, 80)} · behest`;
  }, [title]);
}
