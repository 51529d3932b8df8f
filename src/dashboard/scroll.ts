// Back and Forward return to where a page was scrolled. The browser's own attempt comes before the page's data does.

history.scrollRestoration = "manual";

const positions = new Map<number, number>();

/** The current entry of the browser's history. One that has no number yet is new. */
function currentEntry(): number {
  if (history.state === null) history.replaceState(Math.random(), "");
  return history.state;
}

/** Scrolls the page that has just opened to where it was left, or to its top. It gives a function to call on leaving. */
export function keepScroll(): () => void {
  const entry = currentEntry();
  const wanted = positions.get(entry) ?? 0;
  const leaving = new AbortController();
  const { signal } = leaving;

  // The page grows as its data arrives, until the place exists or the user takes over.
  const growth = new ResizeObserver(() => {
    scrollTo(0, wanted);
    if (scrollY >= wanted - 1) growth.disconnect();
  });
  growth.observe(document.body);
  for (const input of ["wheel", "pointerdown", "keydown"])
    addEventListener(input, () => growth.disconnect(), { signal });
  addEventListener("scroll", () => history.state === entry && positions.set(entry, scrollY), { signal });
  return () => {
    leaving.abort();
    growth.disconnect();
  };
}
