export function loadAcorn(): typeof import("acorn", { with: { "resolution-mode": "import" }});
export function loadRe2(): typeof import("re2js", { with: { "resolution-mode": "import" }});
