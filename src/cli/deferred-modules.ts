// Node takes up to two milliseconds to load each of these modules. Most commands import them, through commander or a
// shared chunk, and few call them. So the launcher hands out a stand-in, which loads the module when it is first read.

const SLOW_TO_LOAD = new Set(["node:child_process", "node:crypto", "node:module", "node:os", "node:v8"]);

function standInFor(id: string): object {
  let loaded: object | undefined;
  const module = (): object => {
    loaded ??= require(id) as object;
    return loaded;
  };
  return new Proxy(
    {},
    {
      get: (_, name) => Reflect.get(module(), name),
      has: (_, name) => Reflect.has(module(), name),
      ownKeys: () => Object.keys(module()),
      // A proxy may report a property that its own target lacks only as configurable.
      getOwnPropertyDescriptor(_, name) {
        const descriptor = Reflect.getOwnPropertyDescriptor(module(), name);
        return descriptor && { ...descriptor, configurable: true };
      },
    },
  );
}

/** As `require`, for a module that is not in the bundle. */
export const requireWhenUsed = (id: string): unknown => (SLOW_TO_LOAD.has(id) ? standInFor(id) : require(id));
