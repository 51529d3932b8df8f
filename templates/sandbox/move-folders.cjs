// An overlay refuses to rename a folder that was there before, as if it were on another disk. `mv` knows the way round.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { callbackify } = require("node:util");

const { renameSync } = fs;

fs.renameSync = (from, to) => {
  try {
    renameSync(from, to);
  } catch (error) {
    if (error.code !== "EXDEV" || !fs.lstatSync(from).isDirectory()) throw error;
    execFileSync("mv", ["-T", "--", String(from), String(to)]);
  }
};
fs.promises.rename = async (from, to) => fs.renameSync(from, to);
fs.rename = callbackify(fs.promises.rename);
syncBuiltinESMExports();
