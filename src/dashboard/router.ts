import { useEffect } from "preact/hooks";
import { store } from "./store.ts";

export type Query = Record<string, string | number | boolean | undefined>;

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length > 0
    ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
    : path;
}

function locate() {
  const [, section = "", id = "", query] = /^#\/([^/?]*)\/?([\w.-]*)[^?]*\??(.*)/.exec(location.hash) ?? [];
  return { section, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Where the user is. It is all in the fragment, so every view has a link and no code or id reaches a proxy's log. */
export const place = store(locate());
addEventListener("hashchange", () => place.set(locate()));

export function go(path: string): void {
  location.hash = `/${path}`;
}

/** As `go`, without a step in the browser's history. */
export function replace(path: string): void {
  history.replaceState(null, "", `#/${path}`);
  place.set(locate());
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
