// Plants a made-up secret in each place where one can live, uses it through the built CLI, and then seeks it in the
// home's bytes, in everything that behest shows of the job, and in what the model was sent.

import { describe, expect, test } from "vitest";
import { filesHolding, privateKey } from "../support/leaks.ts";
import { scriptedModel } from "../support/model.ts";
import { loopback, sandbox } from "../support/sandbox.ts";

const SECRET = "Pl4nted-made-up-77xQ";
const SHORT = "q7Zx2";

const shell = (script, more = {}) => ({
  description: script,
  effect: "read",
  exec: { argv: ["sh", "-c", script], ...more },
});

/** `get` is the step that comes upon the secret. Its output is then saved, and summarized by the model. */
async function run({ get, variables = {}, files = {}, homeFiles = {}, tool, inputs, flags = [] }) {
  const model = await scriptedModel("A summary.");
  const server = await loopback(({ url, headers, body }) => ({ url, body, authorization: headers.authorization }));
  const box = sandbox({ ...model.env, ...variables });
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  for (const [path, content] of Object.entries(homeFiles)) box.writeHome(path, content);
  if (tool) box.writeHome("capabilities/lab.yaml", { namespace: "lab", capabilities: { tool: tool(server.url) } });
  const output = "${{ steps.get.output }}";
  box.write("plan.yaml", {
    inputs,
    steps: [
      { id: "get", ...get },
      { id: "save", use: "fs.write", with: { path: "saved.txt", content: output } },
      { id: "sum", use: "llm.summarize", with: { input: "${{ JSON.stringify(steps.get.output).slice(0, 2000) }}" } },
    ],
    output,
  });
  // Two processes, so that the job has only the stored plan to go by.
  const planned = await box.cli("plan", "./plan.yaml", ...flags);
  const ran = await box.cli("execute", planned.data.plan.id, "--yes");
  expect(ran.error).toBeUndefined();
  const behest = await box.open();
  const shown = await Promise.all([
    behest.jobs.show(ran.job_id),
    behest.jobs.logs(ran.job_id),
    behest.plans.show(planned.data.plan.id),
    behest.planner.prompt("do it again", { revise: planned.data.plan.id }),
  ]);
  const everything = JSON.stringify([planned, ran.stderr, ran.data.job.steps, shown, model.bodies]);
  const leaksOf = (secret) => [
    ...filesHolding(box.home, secret).filter((file) => file !== ".env"),
    ...(everything.includes(secret) ? ["what was shown or sent"] : []),
  ];
  return { leaksOf, saved: box.read("saved.txt"), result: ran.data.job.output };
}

const tool = { use: "lab.tool" };
const printing = (name) => () => shell(`printenv ${name}; printenv ${name} >&2`);
const login = (url) => ({
  description: "Log in",
  effect: "read",
  inputs: { pin: { type: "string", format: "password" } },
  http: { method: "POST", url: `${url}/login`, body: { pin: "${{ inputs.pin }}" } },
});

describe("a secret that came from elsewhere is masked in the result too, and the next step gets it", () => {
  test.each([
    ...["SHOP_TOKEN", "SHOP_COOKIE", "SHOP_AUTH", "PGPASSWORD"].map((name) => [
      name,
      { get: tool, tool: printing(name), variables: { [name]: SECRET } },
    ]),
    ...[
      `Server=db.test;Password=${SECRET};`,
      `https://hooks.slack.com/services/T0/B0/${SECRET}`,
      `https://shop.test/feed?access_token=${SECRET}`,
    ].map((value) => [value, { get: tool, tool: printing("TARGET"), variables: { TARGET: value } }]),
    ["five characters", { get: tool, tool: printing("SHOP_TOKEN"), variables: { SHOP_TOKEN: SHORT } }, SHORT],
    [
      "five letters that behest sends",
      {
        get: tool,
        homeFiles: { ".env": "SHOP_KEY=zqxwv\n" },
        tool: (url) => ({
          description: "Ask",
          effect: "read",
          http: {
            url,
            query: { key: "${{ secrets.SHOP_KEY }}" },
            headers: { authorization: "Bearer ${{ secrets.SHOP_KEY }}" },
          },
        }),
      },
      "zqxwv",
    ],
    [
      "behest's .env",
      {
        get: tool,
        homeFiles: { ".env": `ANY=${SECRET}\n` },
        tool: () => shell("echo $V", { env: { V: "${{ secrets.ANY }}" } }),
      },
    ],
    ...[`https://ann:${SECRET}@git.test/a.git`, `https://${SECRET}@git.test/a.git`, `redis://:${SECRET}@db.test`].map(
      (url) => [url, { get: tool, files: { url }, tool: () => shell("cat url; cat url >&2") }],
    ),
    ["a password input", { get: { ...tool, with: { pin: SECRET } }, tool: login }],
    ["a short password input", { get: { ...tool, with: { pin: SHORT } }, tool: login }, SHORT],
    [
      "a plan's input that feeds a password",
      {
        get: { ...tool, with: { pin: "${{ inputs.word }}" } },
        tool: login,
        inputs: { word: { type: "string" } },
        flags: ["--input", `word=${SECRET}`],
      },
    ],
  ])("%s", async (_, place, secret = SECRET) => {
    const { leaksOf, saved, result } = await run(place);
    expect(leaksOf(secret)).toEqual([]);
    expect(JSON.stringify(result)).not.toContain(secret);
    expect(saved).toContain(secret);
  });
});

describe("a secret in the person's own file is masked in what is stored, and not in their result", () => {
  const reading = (path, content, use = "fs.read") => [
    path,
    { get: { use, with: { path } }, files: { [path]: content } },
  ];
  test.each([
    reading(".env", `PORT=3000\nexport ANYTHING="${SECRET}" # a comment\r\n`),
    reading(".env.local", `DATABASE_URL=postgres://app:${SECRET}@db.test/app\n`),
    reading("large.env", `API_KEY=${SECRET}\n${"# padding\n".repeat(120_000)}`),
    reading(".netrc", `machine git.test login ann password ${SECRET}\n`),
    reading(".npmrc", `//registry.test/:_authToken=${SECRET}\n`),
    reading(".pgpass", `db.test:5432:app:ann:${SECRET}\n`),
    reading(".vault-token", SECRET),
    reading(".aws/credentials", `[default]\naws_secret_access_key = ${SECRET}\n`),
    reading(".kube/config", `users:\n  - name: ann\n    user:\n      client-key-data: ${SECRET}\n`),
    reading(".docker/config.json", JSON.stringify({ auths: { "r.test": { auth: SECRET } } }), "data.read"),
    reading("secrets.yaml", `stripe:\n  live: ${SECRET}\n`, "data.read"),
    reading("config.yaml", `db:\n  password: ${SECRET}\n`),
    reading("app.json", JSON.stringify({ client_secret: SECRET }), "data.read"),
    reading("deploy", privateKey(SECRET.replaceAll("-", "") + SECRET)),
    [
      "a program that prints .env",
      { get: tool, files: { ".env": `API_KEY=${SECRET}\n` }, tool: () => shell("cat .env") },
    ],
  ])("%s", async (_, place) => {
    const { leaksOf, saved, result } = await run(place);
    expect(leaksOf(SECRET)).toEqual([]);
    expect(saved).toContain(SECRET);
    expect(JSON.stringify(result)).toContain(SECRET);
    expect(JSON.stringify(result)).not.toContain("‹");
  });
});

test.each([
  `API_KEY=${SECRET}\nNAME=shop\n`,
  `see https://ann:${SECRET}@git.test/a.git\n`,
  `> Authorization: Bearer ${SECRET}\n`,
  `user,password\nann,${SECRET}\n`,
  JSON.stringify([{ name: "ann", password: SECRET }]),
])("piped data is stored masked, and gives the right result: %j", async (input) => {
  const model = await scriptedModel({ steps: [{ id: "same", value: "${{ inputs.stdin }}" }] });
  const { cli, home } = sandbox(model.env);
  const asked = await cli("ask", "--stdin", "give it back", { input });
  const ran = await cli("execute", asked.data.plan.id);
  expect(ran.data.job.output).toEqual(input.startsWith("[") ? JSON.parse(input) : input);
  expect(filesHolding(home, SECRET)).toEqual([]);
  expect(asked.stdout + JSON.stringify(model.bodies)).not.toContain(SECRET);
});

test.each([`token=${SECRET}`, `password ${SECRET}`])("a request with %s is masked for the model", async (words) => {
  const { cli, home } = sandbox((await scriptedModel()).env);
  const { data } = await cli("ask", "--print-prompt", `log in with ${words}`);
  expect(JSON.stringify(data.messages)).toContain("log in with");
  expect(JSON.stringify(data)).not.toContain(SECRET);
  expect(filesHolding(home, SECRET)).toEqual([]);
});

test("the environment of a job that fails is kept without a connection string", async () => {
  const { cli, home } = sandbox({ CONN: `Server=db.test;Pwd=${SECRET};` });
  const args = JSON.stringify(["--token", `${SECRET}2`]);
  expect((await cli("run", "sys.run", "--program", "false", "--args", args, "--yes")).job_id).toBeDefined();
  expect(filesHolding(home, SECRET)).toEqual([]);
});

test("a job that read .env resumes with its values, though the file has gone", async () => {
  const box = sandbox();
  box.write(".env", `API_KEY=${SECRET}\n`);
  box.write("plan.yaml", {
    steps: [
      { id: "get", use: "fs.read", with: { path: ".env" } },
      { id: "remove", use: "fs.delete", with: { path: ".env" }, needs: ["get"] },
      { id: "wait", use: "fs.read", with: { path: "go" }, needs: ["remove"] },
      { id: "save", use: "fs.write", with: { path: "saved.txt", content: "${{ steps.get.output }}" }, needs: ["wait"] },
    ],
  });
  const { job_id } = await box.cli("execute", "./plan.yaml", "--yes");
  box.write("go", "");
  expect((await box.cli("jobs", "resume", job_id)).exitCode).toBe(0);
  expect(box.read("saved.txt")).toBe(`API_KEY=${SECRET}\n`);
  // The copy that lets the deletion be undone is the one place that is not masked.
  expect(filesHolding(box.home, SECRET).filter((path) => !path.startsWith("undo/"))).toEqual([]);
});

test("a token in a remote's URL is in no log", async () => {
  const { cli, git, home } = sandbox();
  git("init", "-q");
  git("remote", "add", "origin", `https://ann:${SECRET}@git.test/shop.git`);
  expect((await cli("git", "remotes")).data).toEqual([{ name: "origin", url: "https://git.test/shop.git" }]);
  const { job_id } = await cli("run", "sys.run", "--program", "git", "--args", '["remote", "-v"]', "--yes");
  expect((await cli("jobs", "logs", job_id)).stdout).toContain("https://ann:‹secret password›@git.test/shop.git");
  expect(filesHolding(home, SECRET)).toEqual([]);
});

test.each([
  [
    "POSTGRES_PASSWORD",
    "postgres",
    "image: postgres:16\nPOSTGRES_PASSWORD: postgres\nurl: postgres://postgres:postgres@db/app\n",
  ],
  ["DB_PASSWORD", "sunshine", "The forecast is sunshine.\n"],
  ["DB_PASSWORD", "shop_dev", "db: shop_dev\n"],
  ["DB_PASSWORD", "123456", "Order 1234567 cost 123456.\n"],
  ["OPENAI_API_KEY", "ollama", "Run ollama serve.\n"],
])("%s=%s leaves the person's result right", async (name, value, text) => {
  const box = sandbox({ [name]: value });
  box.write("notes.txt", text);
  expect((await box.cli("fs", "read", "--path", "notes.txt")).data).toBe(text);
});
