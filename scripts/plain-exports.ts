import type { Plugin } from "rolldown";

const EXPORT_GETTER = /^Object\.defineProperty\(exports, ['"]([\w$]+)['"], \{[^}]*return ([\w$]+);\s*\}\s*\}\);/gm;
const CONSTANT = /^(?:const|(?:async )?function\*?|var(?= [\w$]+ = class\b)) ([\w$]+)/gm;

/**
 * Rolldown gives each of a chunk's exports a getter, in case it changes. A short command would spend two milliseconds
 * on making and calling some hundreds of those, so this exports constants, functions and classes by value.
 */
export const plainExports: Plugin = {
  name: "plain-exports",
  renderChunk(code) {
    const constants = new Set(Array.from(code.matchAll(CONSTANT), ([, name]) => name));
    return code.replace(EXPORT_GETTER, (getter, exported, name) =>
      constants.has(name) ? `exports.${exported} = ${name};` : getter,
    );
  },
};
