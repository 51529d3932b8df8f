/**
 * The items in their given order, except that one which another needs moves up in front of it.
 * It does not report cycles: an item that is reached a second time is passed over.
 */
export function topologicalOrder<T>(items: T[], needsOf: (item: T) => T[]): T[] {
  const sorted: T[] = [];
  const seen = new Set<T>();
  // A stack of our own, because recursion would overflow on a chain of thousands of steps.
  const stack: { item: T; needs: Iterator<T> }[] = [];
  const visit = (item: T) => {
    if (seen.has(item)) return;
    seen.add(item);
    stack.push({ item, needs: needsOf(item).values() });
  };
  for (const item of items) {
    visit(item);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const need = top.needs.next();
      if (need.done) {
        sorted.push(top.item);
        stack.pop();
      } else visit(need.value);
    }
  }
  return sorted;
}
