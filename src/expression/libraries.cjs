// Rendering is synchronous, so only `require` can put off loading these until an expression needs them.
exports.loadAcorn = () => require("acorn");
exports.loadRe2 = () => require("re2js");
