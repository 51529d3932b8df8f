const MAX_ENTRIES = 10_000;

/** Remembers a function's results. The same few words come up in hundreds of phrasings. */
export function cached<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (known.size > MAX_ENTRIES) known.clear();
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}

export function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
