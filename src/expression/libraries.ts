import { createRequire } from "node:module";

// Rendering is synchronous, so only `require` can put off loading these until an expression needs them.
const load = (name: string) => createRequire(import.meta.url)(name);

export const loadAcorn = (): typeof import("acorn") => load("acorn");
export const loadRe2 = (): typeof import("re2js") => load("re2js");
