import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

// Requests over the bundled capabilities, each judged by what running its plan gives or leaves behind.
// A model wrote them.

const COMMITS = [
  ["Ann", "Start the shop", { "README.md": "# Shop\nSells teapots\nOpen daily\nEst. 1999\n" }],
  ["Bob", "Add the cart", { "src/cart.js": "// TODO: discounts\nexport const cart = [];\n" }],
  ["Ann", "List the orders", { "orders.csv": "id,city,total\no1,Oslo,40\no2,Lima,250\no3,Oslo,130\no4,Pune,15\n" }],
  ["Cleo", "Describe shipping", { "docs/shipping.md": "Ships by sea\n", "docs/manual.txt": "pour\n".repeat(900) }],
  ["Ann", "Configure the port", { "config.json": '{"port": 8123, "owner": "Dora"}\n' }],
];

export function createRepository(cwd) {
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8" });
  git("init", "-q", "-b", "trunk");
  for (const [author, subject, files] of COMMITS) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content);
    }
    git("config", "user.name", author);
    git("config", "user.email", `${author.toLowerCase()}@example.com`);
    git("add", ".");
    git("commit", "-qm", subject);
  }
  git("tag", "v0.9");
  git("branch", "spring-sale");
  writeFileSync(join(cwd, "draft.txt"), "remember the saucers\n");
  return { git, file: (path) => (existsSync(join(cwd, path)) ? readFileSync(join(cwd, path), "utf8") : "") };
}

const has = (text, wanted, unwanted = []) =>
  wanted.every((part) => text.includes(part)) && !unwanted.some((part) => text.includes(part));
const gives = (wanted, unwanted) => (result) => has(result.output, wanted, unwanted);
const leaves = (path, wanted, unwanted) => (result) => has(result.file(path), wanted, unwanted);

export const TASKS = [
  ["show the last 2 commits", gives(["Configure the port", "Describe shipping"], ["List the orders"])],
  ["copy README.md to intro.md", leaves("intro.md", ["Sells teapots"])],
  ["which commits did Bob make?", gives(["Add the cart"], ["Start the shop"])],
  ["read config.json and save it as config.yaml", leaves("config.yaml", ["port", "8123"])],
  ["search the files for TODO", gives(["cart.js"], ["README"])],
  ["show the current branch and list the tags", gives(["trunk", "v0.9"])],
  ["print the first 2 lines of README.md", gives(["Sells teapots"], ["Open daily"])],
  ["add up the total column of orders.csv", gives(["435"])],
  ["create a branch named hotfix", ({ git }) => git("branch").includes("hotfix")],
  ["write the list of contributors to people.json", leaves("people.json", ["Ann", "Bob", "Cleo"])],
  ["what is uncommitted here?", gives(["draft.txt"], ["orders.csv"])],
  ["which orders in orders.csv have a total above 100?", gives(["o2", "o3"], ["o1", "o4"])],
  ['append "Closed on Sundays" to README.md', leaves("README.md", ["Est. 1999", "Closed on Sundays"])],
  [
    'stage draft.txt and commit it with the message "Keep the draft"',
    ({ git }) => has(git("show", "--stat"), ["Keep the draft", "draft.txt"]),
  ],
  ["find all markdown files", gives(["README.md", "shipping.md"], ["cart.js"])],
  ["count the orders in orders.csv by city", gives(["Oslo", "2", "Pune"], ["o1"])],
  ["rename draft.txt to ideas.txt", ({ file }) => file("ideas.txt").includes("saucers") && !file("draft.txt")],
  ["save the commits by Cleo in cleo.csv", leaves("cleo.csv", ["Describe shipping"], ["Add the cart"])],
  ["list what is in the docs folder", gives(["shipping.md", "manual.txt"], ["README"])],
  ["show the last line of README.md and the list of branches", gives(["Est. 1999", "spring-sale"], ["teapots"])],
  // Prompts are tried on those from here on.
  ["who has contributed to this repository?", gives(["Ann", "Bob", "Cleo"])],
  ["tag the current commit v1.0", ({ git }) => git("tag").includes("v1.0")],
  ["show the commits by Ann", gives(["Start the shop"], ["Add the cart"])],
  ["read orders.csv and write it to orders.json", leaves("orders.json", ["Lima", "250"])],
  ["what port does config.json name?", gives(["8123"])],
  ["make a folder called archive and move draft.txt into it", leaves("archive/draft.txt", ["saucers"])],
  ["which files mention teapots?", gives(["README.md"], ["cart.js"])],
  ["what is the largest total in orders.csv?", gives(["250"], ["130"])],
  ["switch to the spring-sale branch", ({ git }) => git("branch", "--show-current").includes("spring-sale")],
  ["replace teapots with kettles in README.md", leaves("README.md", ["Sells kettles", "Open daily"])],
  ["how many lines does docs/manual.txt have?", gives(["900"], ["pour"])],
  ["list the commits that touched orders.csv", gives(["List the orders"], ["Add the cart"])],
  ['create notes.txt with the text "order more lids"', leaves("notes.txt", ["order more lids"])],
  ["show the orders from Oslo in orders.csv", gives(["o1", "o3"], ["o2", "o4"])],
  ["how many commits are there?", gives(["5"], ["Add the cart"])],
  ["which file here is the biggest?", gives(["manual.txt"])],
  ["list the JavaScript files and show the tags", gives(["cart.js", "v0.9"], ["orders.csv"])],
  ["save the list of branches to branches.json", leaves("branches.json", ["trunk", "spring-sale"])],
  ["show docs/shipping.md", gives(["Ships by sea"])],
  ["what is the average total in orders.csv?", gives(["108.75"])],
].map(([query, passes], at) => ({ id: `task-${at + 1}`, query, passes }));
