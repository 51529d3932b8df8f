// Loaded with `node --require`. It kills its own process just after the KILL_AT-th change that it makes to the disk.
const fs = require("node:fs");

let left = Number(process.env.KILL_AT);
function count(result) {
  if (--left === 0) process.kill(process.pid, "SIGKILL");
  return result;
}

for (const name of ["rename", "link", "unlink", "rm", "rmdir", "copyFile", "truncate", "appendFile", "open"]) {
  const real = fs.promises[name];
  fs.promises[name] = (...args) => real(...args).then(count);
}
// With KILL_AFTER_LINK, it dies once it has kept a file by a hard link and then written that many times.
const { writeFileSync, linkSync } = fs;
fs.linkSync = (from, to) => {
  linkSync(from, to);
  if (!process.env.KILL_AFTER_LINK || !String(to).includes("/undo/")) return;
  left = Number(process.env.KILL_AFTER_LINK) + 1;
  count();
};
fs.writeFileSync = (...args) => count(writeFileSync(...args));
