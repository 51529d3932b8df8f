/** The object that a template sees as `secrets`. Any name can be looked up in it, but its names cannot be listed. */
export const secretScope = (read: (name: string) => string | undefined): Record<string, string> =>
  new Proxy(
    {},
    {
      get: (_, name) => (typeof name === "string" ? read(name) : undefined),
      has: (_, name) => typeof name === "string" && read(name) !== undefined,
      getOwnPropertyDescriptor(_, name) {
        const value = typeof name === "string" ? read(name) : undefined;
        return value === undefined ? undefined : { value, configurable: true, enumerable: true };
      },
    },
  );
