import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fromConfig } from "../../../src/sources/skills/convert.ts";
import { readSkill } from "../../../src/sources/skills/read/document.ts";
import { call, failureOf } from "../../drivers/mcp/support.ts";
import { sandbox } from "../../support/sandbox.ts";

const document = (name, description = "Does things") => `---\nname: ${name}\ndescription: ${description}\n---\nBody`;

function writeRunner(box, folder, cliRunner = {}, input = undefined) {
  box.write(`${folder}/SKILL.md`, document(folder.split("/").at(-1)));
  box.write(`${folder}/run.js`, "console.log(JSON.stringify({ ok: true, data: process.argv.slice(2) }))");
  const runner = { command: process.execPath, args: ["{skillDir}/run.js"], ...cliRunner };
  box.write(`${folder}/.superskills.json`, JSON.stringify({ input, cliRunner: runner }));
}

const idsIn = async (behest) => (await behest.list()).map(({ id }) => id).filter((id) => id.startsWith("skill."));

test.each([
  ["plain", document("pdf", "Use when: a form #1 is due"), "Use when: a form #1 is due"],
  ["folded", document("pdf", ">\n  Fill in\n\n  forms"), "Fill in\nforms"],
  ["quoted", document('"pdf"', "'Fill in forms'"), "Fill in forms"],
  ["saved on Windows", `\ufeff${document("pdf").replaceAll("\n", "\r\n")}`, "Does things"],
  ["without front matter", "# Forms\n\nFill in forms\n", "Fill in forms"],
])("reads a SKILL.md that is %s", (_, text, description) => {
  const box = sandbox();
  box.write("pdf/SKILL.md", text);
  expect(readSkill(join(box.cwd, "pdf"))).toMatchObject({ name: "pdf", description });
});

test("a skill with a runner is a capability, and one that would run a value as code is skipped", async () => {
  const box = sandbox();
  const args = ["{skillDir}/run.js", "{args.file}", "as-{args.out-name}", "${{ 1 }}"];
  const optionalArgs = [
    ["--width", "{args.width}"],
    ["--grey", "{args.grey}"],
    ["--note", "{args.note}"],
  ];
  writeRunner(box, "root/resize", { args, optionalArgs }, { width: { type: "number" }, grey: { type: "boolean" } });
  writeRunner(box, "root/shell", { command: "bash", args: ["-eu", "-c", "echo {args.text}"] });
  box.write("root/guide/SKILL.md", document("guide"));
  const behest = await box.open();
  expect(await behest.skills.add("root")).toMatchObject({ added: 1, skills: 3, skipped: [{ what: "shell" }] });
  const job = await call(behest, "skill.resize", { file: "a; b", "out-name": "c", width: 1, grey: true });
  expect(job.output).toEqual(["a; b", "as-c", "${{ 1 }}", "--width", "1", "--grey"]);
  await expect(behest.run("skill.resize", { file: "a", "out-name": "c" })).rejects.toMatchObject({ code: 77 });
});

test("a superskills config's runner gets JSON, and its reply is read as superskills reads it", async () => {
  const box = sandbox();
  box.write(
    "say/run.js",
    "const { args } = JSON.parse(fs.readFileSync(0)); console.log(args.reply)".replace("fs", 'require("fs")'),
  );
  const skills = [
    { name: "say", skillDir: "say" },
    { name: "lost", skillDir: "nowhere" },
  ];
  const defaults = { runner: { command: process.execPath, args: ["run.js"] } };
  const { manifests, skipped } = fromConfig({ defaults, skills }, box.cwd);
  expect(skipped).toMatchObject([{ what: "lost" }]);
  box.writeHome("capabilities/skill.yaml", manifests[0]);
  const behest = await box.open();
  const replies = ["plain", "[1]", '{"markdown":"# A"}', '{"content":[{"type":"text","text":"b"}]}', '{"content":"c"}'];
  const jobs = await Promise.all(replies.map((reply) => call(behest, "skill.say", { reply })));
  expect(jobs.map((job) => job.output)).toEqual(["plain", [1], "# A", "b", { content: "c" }]);
  const refused = await call(behest, "skill.say", { reply: '{"ok":false,"error":{"message":"no quota"}}' });
  expect(failureOf(refused).message).toContain("no quota");
});

test.each(["added", "configured"])(
  "new, changed and removed skills apply by themselves under a root that is %s",
  async (how) => {
    const box = sandbox();
    writeRunner(box, "root/one");
    if (how === "configured") box.writeHome("config.yaml", { skills: { roots: [join(box.cwd, "root")] } });
    const behest = await box.open();
    if (how === "added") await behest.skills.add("root");
    writeRunner(box, "root/two");
    expect(await idsIn(behest)).toEqual(["skill.one", "skill.two"]);
    box.write("root/two/SKILL.md", document("second"));
    rmSync(join(box.cwd, "root/one"), { recursive: true });
    expect(await idsIn(behest)).toEqual(["skill.second"]);
    if (how === "added") await behest.skills.remove("root");
    else box.writeHome("config.yaml", {});
    expect(await idsIn(behest)).toEqual([]);
    expect(await behest.skills.list()).toEqual([]);
  },
);

test("two roots of one name are both kept", async () => {
  const box = sandbox();
  const behest = await box.open();
  for (const name of ["a", "b"]) {
    writeRunner(box, `${name}/skills/${name}`);
    await behest.skills.add(`${name}/skills`);
  }
  expect(await idsIn(behest)).toEqual(["skill.a", "skill.b"]);
  await expect(behest.skills.add("nowhere")).rejects.toMatchObject({ code: 92 });
});

test("an agent finds and reads a document and its files, and nothing else", async () => {
  const box = sandbox();
  box.write("root/pdf/SKILL.md", `${document("pdf", "Fill in forms")} {baseDir}/fill.py`);
  box.write("root/pdf/docs/fields.md", "Fields");
  box.write("root/pdf/.env", "KEY=private");
  box.write("root/tea/SKILL.md", document("tea", "Brew tea"));
  symlinkSync(box.write("private.txt", "private"), join(box.cwd, "root/pdf/link.md"));
  const behest = await box.open();
  await behest.skills.add("root");
  const agent = behest.as({ actor: { name: "agent", surface: "mcp", agent: true } });
  const run = async (id, args) => (await agent.run(id, args)).job;

  expect((await run("skills.search", { query: "Filling a form" })).output).toMatchObject([{ name: "pdf" }]);
  expect((await run("skills.get", { name: "pdf" })).output).toMatchObject({
    content: expect.stringContaining(join(box.cwd, "root/pdf/fill.py")),
    files: ["SKILL.md", "docs/fields.md"],
  });
  expect((await run("skills.get", { name: "pdf", file: "docs/fields.md" })).output.content).toBe("Fields");
  for (const file of ["../../private.txt", join(box.cwd, "private.txt"), "link.md", ".env", "docs/../.env"]) {
    expect((await run("skills.get", { name: "pdf", file })).status).toBe("failed");
  }
});

test("teach prints a skill, whose plan passes the check", async () => {
  const box = sandbox();
  const { stdout } = await box.cli("skills", "teach");
  box.write("behest/SKILL.md", stdout);
  const behest = await box.open();
  await behest.skills.add("behest");
  expect(await behest.skills.list()).toMatchObject([{ name: "behest" }]);
  const file = box.write("plan.yaml", /```yaml\n(.*?)```/s.exec(stdout)[1]);
  expect((await behest.plan(file)).plan.effect).toBe("read");
});
