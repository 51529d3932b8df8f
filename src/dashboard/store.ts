import { useEffect, useState } from "preact/hooks";

/** Makes a value that is shared between components. Setting it renders each component that uses it again. */
export function store<T>(value: T) {
  const listeners = new Set<(value: T) => void>();
  return {
    get: () => value,
    set(next: T): void {
      value = next;
      for (const listener of listeners) listener(next);
    },
    use(): T {
      const [, setSeen] = useState(value);
      useEffect(() => {
        listeners.add(setSeen);
        setSeen(value);
        return () => void listeners.delete(setSeen);
      }, []);
      return value;
    },
  };
}
