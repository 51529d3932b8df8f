import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../../src/builtins/script/limits.ts";
import { readTree } from "../../support/changes.ts";
import { library } from "../../support/library.ts";
import { compareWithPlain, hasBubblewrap } from "../../support/scripts.ts";

const AGENT = { name: "bot", surface: "library", agent: true };
const TREE = `mkdir -p docs/old/deep empty; echo one > a.txt; echo two > b.txt; : > docs/e1; : > docs/e2
echo x > docs/x.md; echo y > docs/old/y.md; echo z > docs/old/deep/z.md; ln -s a.txt link; ln -s docs shortcut
find . -exec touch -h -d 2020-01-01 {} +`;

/** A script, its effect once it has run, and the changes that its preview lists. */
const CHORES = [
  ["echo new > c.txt; echo said", "write", ["added c.txt"]],
  ["mkdir -m 700 d; cp -p a.txt d; ln d/a.txt d/twin", "write"],
  ["ln a.txt twin; ln -s nowhere broken", "write", ["added broken", "added twin"]],
  ["echo more >> a.txt", "destructive", ["modified a.txt"]],
  ["touch -d 2021-02-03 a.txt", "destructive", ["modified a.txt"]],
  ["chmod 600 a.txt; chmod 750 docs; : >> b.txt", "destructive", ["modified a.txt", "modified docs"]],
  ["sed -i s/one/1/ a.txt; chmod +x a.txt", "destructive"],
  ["mv a.txt docs/c.txt", "destructive", ["moved a.txt docs/c.txt"]],
  ["mv docs papers", "destructive", ["moved docs papers"]],
  ["mkdir -p n/m; mv docs/old n/m", "destructive", ["added n", "added n/m", "moved docs/old n/m/old"]],
  ["mv docs papers; echo more >> papers/x.md", "destructive"],
  ["mv docs/old/y.md .; rm -r docs", "destructive", ["moved docs/old/y.md y.md", "deleted docs"]],
  ["mv a.txt t; mv b.txt a.txt; mv t b.txt", "destructive", ["modified a.txt", "modified b.txt"]],
  ["rm -r docs; mkdir -p docs/old; echo n > docs/old/n", "destructive"],
  ["rm -r docs a.txt; echo f > docs; mkdir a.txt", "destructive"],
  ["rm shortcut; mkdir shortcut; echo n > shortcut/x.md; ln -sfn b.txt link", "destructive"],
  ["rmdir empty; rm link; echo through > shortcut/x.md", "destructive"],
  ["echo a > $'new\\nline'; echo b > $'caf\\xe9'; mv b.txt ./-b", "destructive"],
  ["cp -a docs copy; mkdir -p n/shut; ln a.txt n/twin; chmod 2750 copy/old", "write"],
  ["mkdir ro; echo a > ro/a; chmod 444 ro/a; chmod 555 ro", "write"],
];

async function setUp(policy = undefined) {
  const box = await library();
  function plant() {
    execFileSync("chmod", ["-R", "u+rwX", box.cwd]);
    execFileSync("find", [box.cwd, "-mindepth", "1", "-delete"]);
    execFileSync("bash", ["-c", TREE], { cwd: box.cwd });
  }
  plant();
  if (policy) box.writeHome("config.yaml", { policy });
  const { behest } = box;
  const preview = async (script, by = behest) => (await by.run("script.change", { script }, { preview: true })).job;
  const previewPlan = async (steps) => (await behest.execute({ steps }, { preview: true })).job;
  const approve = async (job) => (await behest.jobs.approve(job.id)).job;
  return { ...box, plant, preview, previewPlan, approve, agent: behest.as({ actor: AGENT }) };
}

const script = (id, text, more = {}) => ({ id, use: "script.change", with: { script: text }, ...more });
const briefly = ({ changes }) => changes.map(({ change, path, to }) => [change, path, to ?? []].flat().join(" "));

describe.skipIf(!hasBubblewrap)("script.change", () => {
  test("does what bash does, shows that, and undoes it", async () => {
    const box = await setUp();
    for (const [text, effect, changes] of CHORES) {
      const { pending } = await compareWithPlain(box, text).catch((cause) =>
        Promise.reject(new Error(text, { cause })),
      );
      expect(pending.effect, text).toBe(effect);
      if (changes) expect(briefly(pending), text).toEqual(changes);
    }
  });

  test.each([
    ["node", "require('fs').renameSync('docs', 'papers')"],
    ["node", "require('fs/promises').rename('docs', 'papers')"],
    ...(existsSync("/usr/bin/python3") ? [["python", "import pathlib; pathlib.Path('docs').rename('papers')"]] : []),
  ])("moves a folder in %s: %s", async (language, text) => {
    const { pending } = await compareWithPlain(await setUp(), text, language);
    expect(briefly(pending)).toEqual(["moved docs papers"]);
  });

  test.each(["rm a.txt; echo new > a.txt", "sed -i s/one/new/ a.txt", "echo new > t; mv t a.txt"])(
    "`%s` leaves the file's other hard links alone",
    async (text) => {
      const { behest, preview, approve, read, cwd } = await setUp();
      execFileSync("ln", ["a.txt", "snapshot"], { cwd });
      const job = await approve(await preview(text));
      expect([read("a.txt"), read("snapshot")]).toEqual(["new\n", "one\n"]);
      await behest.execute((await behest.undo.plan(job.id)).plan.id, { yes: true });
      expect(statSync(join(cwd, "snapshot")).ino).toBe(statSync(join(cwd, "a.txt")).ino);
    },
  );

  test("no file outside the folder is changed through a hard link", async () => {
    const { preview, approve, root, cwd, read } = await setUp();
    execFileSync("ln", ["a.txt", join(root, "snapshot")], { cwd });
    const job = await approve(await preview("echo more >> a.txt"));
    expect(job.notices).toContain("The other hard links to a.txt keep the old content.");
    expect([read("a.txt"), read("../snapshot")]).toEqual(["one\nmore\n", "one\n"]);
  });

  test("equal files can be made into one", async () => {
    const { call, cwd } = await setUp();
    await call("script.change", { script: "ln -f docs/e1 docs/e2" });
    expect(statSync(join(cwd, "docs/e2")).ino).toBe(statSync(join(cwd, "docs/e1")).ino);
  });

  test.each(["script.read", "script.change"])("%s gives text that is not UTF-8 as text", async (id) => {
    const { call } = await setUp();
    expect(await call(id, { script: "printf 'name\\ncaf\\xe9\\n'" })).toBe("name\ncafé");
    expect(await call(id, { script: "printf 'crème brûlée\\ncaf\\xe9\\n'" })).toBe("crème brûlée\ncaf\ufffd");
    expect(await call(id, { script: "echo a | gzip" })).toMatchObject({ parse: "binary" });
  });

  test("a diff masks the credentials of a settings file, also those that the script has respelled", async () => {
    const { preview, write } = await setUp();
    write("app.yaml", "password: Old7wLp29Zxk4\nport: 1\n");
    write("users.csv", "user,password\nann,Old81kkqPw77a\n");
    for (const files of ["app.yaml users.csv", "*.yaml *.csv"]) {
      const shown = JSON.stringify((await preview(`sed -i 's/Old/New/; s/: 1/: 2/' ${files}`)).pending);
      expect(shown).toContain("+port: 2");
      expect(shown).not.toMatch(/wLp29|kkqPw/);
    }
  });

  test("approval makes the changes that were shown, and does not run the script again", async () => {
    const { preview, approve, read, home } = await setUp();
    const job = await preview("od -An -N8 -tx8 /dev/urandom | tee a.txt");
    const [, shown] = /^\+( \w+)$/m.exec(job.pending[0].changes[0].diff);
    expect((await approve(job)).output).toBe(shown);
    expect(read("a.txt")).toBe(`${shown}\n`);
    expect(readdirSync(join(home, "undo/scripts", job.id))).toEqual([]);
  });

  test.each([
    ["echo n > a.txt", "a.txt"],
    ["echo n > c.txt", "c.txt"],
    ["rm -r docs", "docs/old/new.md"],
    ["sort b.txt > sorted.txt", "b.txt"],
  ])("approval of `%s` is refused once %s has changed", async (text, path) => {
    const { preview, approve, write, cwd } = await setUp();
    const job = await preview(text);
    write(path, "mine");
    const before = readTree(cwd);
    await expect(approve(job)).rejects.toMatchObject({ code: 82 });
    expect(readTree(cwd)).toEqual(before);
  });

  test("approval is refused once the stored run is gone", async () => {
    const { preview, approve, home } = await setUp();
    const job = await preview("rm a.txt");
    rmSync(join(home, "undo/scripts"), { recursive: true });
    await expect(approve(job)).rejects.toMatchObject({ code: 82 });
  });

  test("a script that fails changes nothing, and approving it does not give it a second try", async () => {
    const { preview, approve, call, write, exists } = await setUp();
    const text = "rm a.txt; ls rea*dy";
    await expect(call("script.change", { script: text })).rejects.toThrow(/exited with code 2.*rea\*dy/);
    const job = await preview(text);
    expect(job.pending[0].problem).toMatch(/exited with code 2/);
    write("ready", "");
    expect((await approve(job)).status).toBe("failed");
    expect(exists("a.txt")).toBe(true);
  });

  test("a script that follows a change is shown once that change is made", async () => {
    const { previewPlan, approve, read } = await setUp();
    const first = await previewPlan([
      { id: "put", use: "fs.write", with: { path: "in.txt", content: "fresh\n" } },
      script("copy", "cat in.txt > out.txt", { after: ["put"] }),
    ]);
    expect([first.pending.map(({ step }) => step), first.later]).toEqual([["put"], ["copy"]]);
    const second = await approve(first);
    expect(second.pending[0].changes[0].diff).toContain("+fresh");
    await approve(second);
    expect(read("out.txt")).toBe("fresh\n");
  });

  test("a file step after a script is shown on the script's changes", async () => {
    const { previewPlan, approve, read } = await setUp();
    const job = await previewPlan([
      script("make", "echo made > c.txt"),
      {
        id: "edit",
        use: "text.replace",
        with: { path: "c.txt", pattern: "made", replacement: "edited" },
        after: ["make"],
      },
    ]);
    expect(job.pending[1].changes[0].diff).toContain("-made\n+edited");
    await approve(job);
    expect(read("c.txt")).toBe("edited\n");
  });

  test("a script behind an approval step is shown with the question, and not run again", async () => {
    const { behest, approve, read } = await setUp();
    const steps = [{ id: "go", approve: "Go?" }, script("stamp", "echo $RANDOM$RANDOM > stamp", { needs: ["go"] })];
    const { job } = await behest.execute({ steps }, { yes: true });
    const { diff } = job.pending[0].changes[0];
    await approve(job);
    expect(diff).toContain(`+${read("stamp")}`);
  });

  test("items are shown together, unless they meet at a file", async () => {
    const { behest, previewPlan, approve, read } = await setUp();
    const each = (text) => [
      { id: "each", use: "script.change", for_each: ["a", "b"], with: { script: text, args: ["${{ item }}"] } },
    ];
    const apart = await previewPlan(each('mkdir -p out; cp "$1.txt" out'));
    expect(apart.pending.map(briefly)).toEqual([["added out", "added out/a.txt"], ["added out/b.txt"]]);
    expect((await approve(apart)).status).toBe("succeeded");

    const meeting = await previewPlan(each('echo "$1" >> log'));
    expect([meeting.pending.length, meeting.later]).toEqual([1, ["each"]]);
    await approve(await approve(meeting));
    await behest.execute({ steps: each('echo "$1" >> log') }, { yes: true });
    expect(read("log")).toBe("a\nb\na\nb\n");
  });

  test.each(["echo x > .git/hooks/pre-commit", "mkdir -p sub/.behest", "rm -r docs", "ln .git/config twin"])(
    "`%s` must be seen by a person, and is refused to an agent",
    async (text) => {
      const { behest, agent, preview, approve, write, cwd } = await setUp({
        rules: [{ match: "script.*", action: "allow" }],
      });
      for (const path of [".git/hooks/sample", ".git/config", "docs/.git/HEAD"]) write(path, "");
      const before = readTree(cwd);
      expect((await behest.run("script.change", { script: text })).job.error.type).toBe("approval_required");
      expect((await agent.run("script.change", { script: text })).job.error.type).toBe("denied");
      expect((await approve(await preview(text, agent))).error.type).toBe("denied");
      expect(readTree(cwd)).toEqual(before);

      const job = await preview(text);
      expect(job.pending[0]).toMatchObject({ effect: "destructive", asks: [expect.stringMatching(/\.(git|behest)/)] });
      expect((await approve(job)).status).toBe("succeeded");
    },
  );

  test("an agent that may not read files learns nothing from a preview", async () => {
    const { agent, preview } = await setUp({ rules: [{ match: "fs.read", action: "ask" }] });
    const job = await preview("cat docs/../a.txt >&2; exit 1", agent);
    expect(JSON.stringify([job.pending, job.notices])).not.toMatch(/\bone\b/);
    expect(job.pending[0].uncertain).toMatch(/only once it is approved/);
  });

  test("credential files can be neither changed nor lost", async () => {
    const { call, write, read, cwd } = await setUp();
    write("docs/.env", "KEY=1");
    await expect(call("script.change", { script: "echo x > docs/.env" })).rejects.toThrow(/exited with code 1/);
    await expect(call("script.change", { script: "rm -r docs" })).rejects.toThrow(/busy/);
    // Unpacking an archive or a copy that had something in its place would replace the real file.
    const copies = "cp -r docs copy; tar cf - docs | tar tf - | grep -c env; echo n > docs/n";
    expect(await call("script.change", { script: copies })).toBe("0");
    expect(readdirSync(join(cwd, "copy"))).toEqual(["e1", "e2", "old", "x.md"]);
    expect([read("docs/.env"), read("docs/x.md")]).toEqual(["KEY=1", "x\n"]);
  });

  test("nothing outside the folder is changed, by a path or through a link", async () => {
    const { call, root, cwd } = await setUp();
    writeFileSync(join(root, "outside"), "safe");
    execFileSync("ln", ["-s", join(root, "outside"), join(cwd, "out")]);
    for (const text of ["echo x > out", "echo x > ../outside", "echo x > ~/outside"])
      await expect(call("script.change", { script: text })).rejects.toThrow(/exited with code 1/);
    expect(readTree(root).get("outside").content).toBe("safe");
  });

  test("it changes only the folders that policy.paths allows", async () => {
    const { call, cwd, writeHome, read } = await setUp();
    writeHome("config.yaml", { policy: { paths: [join(cwd, "docs/old"), join(cwd, "empty")] } });
    await expect(call("script.change", { script: "echo x > a.txt" })).rejects.toThrow(/Read-only/);
    await call("script.change", { script: "cp docs/old/y.md empty; rm docs/old/y.md" });
    expect([read("empty/y.md"), read("docs/x.md"), read("a.txt")]).toEqual(["y\n", "x\n", "one\n"]);
  });

  test("a previewed change is not made once policy.paths forbids it", async () => {
    const { preview, approve, cwd, writeHome, exists } = await setUp();
    const job = await preview("rm a.txt docs/x.md");
    writeHome("config.yaml", { policy: { paths: [join(cwd, "docs")] } });
    expect((await approve(job)).error.type).toBe("denied");
    expect([exists("a.txt"), exists("docs/x.md")]).toEqual([true, true]);
  });

  test("it runs in a folder that holds behest's home, and cannot touch that", async () => {
    const { behest, root, home } = await setUp();
    mkdirSync(join(root, "notes"));
    const text = "ls -A home; echo n > notes/n; ! rm -r home 2>/dev/null";
    const { job } = await behest.run("script.change", { script: text }, { yes: true, cwd: root });
    expect([job.output, existsSync(join(root, "notes/n")), existsSync(join(home, "behest.db"))]).toEqual([
      "",
      true,
      true,
    ]);
  });

  test.each([
    ["while :; do head -c 1000000 /dev/zero >> big; done", { changedBytes: 20e6 }, /more than 20.0 MB/],
    ["truncate -s 30M sparse", { changedBytes: 20e6 }, /more than 20.0 MB/],
    ["touch {1..60}", { changedFiles: 50 }, /more than 50 files/],
    ["mkfifo pipe", {}, /named pipe/],
  ])("`%s` changes nothing", async (text, limits, message) => {
    const { call, cwd } = await setUp();
    const usual = { ...LIMITS };
    onTestFinished(() => void Object.assign(LIMITS, usual));
    Object.assign(LIMITS, limits);
    const before = readTree(cwd);
    await expect(call("script.change", { script: `rm a.txt; ${text}` })).rejects.toThrow(message);
    expect(readTree(cwd)).toEqual(before);
  });

  test("a script that times out is known to have changed nothing, in a preview or not", async () => {
    const { behest, previewPlan, exists } = await setUp();
    const steps = [script("slow", "rm a.txt; sleep 600", { timeout: "200ms" })];
    expect((await previewPlan(steps)).pending[0].problem).toMatch(/timed out/);
    const { job } = await behest.execute({ steps }, { yes: true });
    expect([job.steps[0].status, exists("a.txt")]).toEqual(["failed", true]);
  });

  test("the run of a cancelled job is erased", async () => {
    const { behest, preview, home } = await setUp();
    const [cancelled, kept] = [await preview("echo n > n"), await preview("echo n > n")];
    await behest.jobs.cancel(cancelled.id);
    expect(readdirSync(join(home, "undo/scripts"))).toEqual([kept.id]);
  });
});
