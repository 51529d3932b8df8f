// Takes the place of expression/libraries.ts in the workflow's bundle, as Temporal's sandbox has no Node modules.

export const loadAcorn = (): typeof import("acorn") => require("acorn");
export const loadRe2 = (): typeof import("re2js") => require("re2js");
