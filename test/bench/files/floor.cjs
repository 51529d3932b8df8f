// The plainest Node loop for each piece of work. It knows nothing of encodings, ignored folders or credentials.
// It prints how many it found: `node floor.cjs files|lines|find PATH PATTERN [regex]`.
const { closeSync, lstatSync, openSync, readdirSync, readSync } = require("node:fs");

const [work, root, pattern, isRegex] = process.argv.slice(2);
const buffer = Buffer.allocUnsafe(4 * 2 ** 20);
const expression = isRegex && new RegExp(pattern);
const found = [];

function walk(folder, visit) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    (entry.isDirectory() ? walk : visit)(`${folder}/${entry.name}`, visit);
  }
}

/** Every file of the generated trees fits the buffer. */
function searchFile(path) {
  const file = openSync(path, "r");
  const bytes = buffer.subarray(0, readSync(file, buffer));
  closeSync(file);
  if (bytes[0] === 0) return;
  if (expression ? expression.test(bytes.toString("latin1")) : bytes.includes(pattern)) found.push(path);
}

function searchLog() {
  const file = openSync(root, "r");
  let line = 1;
  for (let position = 0; ; ) {
    const length = readSync(file, buffer, 0, 256 * 1024, position);
    if (length === 0) return;
    const block = buffer.subarray(0, buffer.lastIndexOf(10, length - 1) + 1);
    position += block.length;
    let match = block.indexOf(pattern);
    for (let end = block.indexOf(10); end >= 0; end = block.indexOf(10, end + 1), line++) {
      if (match < 0 || match > end) continue;
      found.push(line);
      match = block.indexOf(pattern, end);
    }
  }
}

if (work === "files") walk(root, searchFile);
if (work === "lines") searchLog();
if (work === "find") walk(root, (path) => path.endsWith(pattern) && found.push(lstatSync(path)));
console.log(found.length);
