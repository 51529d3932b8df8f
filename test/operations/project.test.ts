import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { reference } from "../drivers/mcp/support.ts";
import { echoes, outputOf, projects, says } from "../support/project.ts";
import { loopback } from "../support/sandbox.ts";

const AGENT = { actor: { name: "bot", surface: "mcp", agent: true } };
const greets = { description: "Greet the shop", steps: [{ id: "hello", use: "shop.hello" }] };
const shop = (text) => ({ "capabilities/shop.yaml": echoes(text), "plans/greet.yaml": greets });
const advisesTrust = expect.objectContaining({ suggestion: expect.stringContaining("behest trust") });
const idsOf = (found) => found.map(({ id }) => id);

const spec = (url, operationId = "listPets") => ({
  openapi: "3.0.0",
  info: { title: "Pets", version: "1" },
  servers: [{ url }],
  components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  security: [{ token: [] }],
  paths: { "/pets": { get: { operationId, responses: { 200: { description: "ok" } } } } },
});

describe("trust", () => {
  test("before it, nothing is loaded, fetched or started", async () => {
    const box = projects();
    const server = await loopback(() => spec("http://127.0.0.1:1"));
    const sources = { openapi: { pets: { spec: server.url } }, mcp: { tool: { command: "touch", args: ["started"] } } };
    const behest = await box.project(".", { ...shop("hi"), "sources.yaml": sources }, { trust: false });

    const review = await behest.project.trust().catch((error) => error);
    expect(review).toMatchObject({
      code: 77,
      data: {
        plans: [{ id: "workflow.greet" }],
        manifests: [{ status: "new", capabilities: [{ id: "shop.hello", effect: "read", does: "echo hi" }] }],
        sources: [{ name: "pets" }, { name: "tool" }],
      },
    });
    for (const id of ["shop.hello", "workflow.greet", "pets.listPets"])
      await expect(behest.run(id)).rejects.toEqual(advisesTrust);
    await expect(behest.plan(greets)).rejects.toThrow("behest trust");
    expect(idsOf(await behest.search("greet shop"))).not.toContain("shop.hello");
    expect([server.requests, box.exists("started")]).toEqual([[], false]);
  });

  test("plans work as they are edited, and a new or changed manifest needs trust again", async () => {
    const box = projects();
    const behest = await box.project(".", shop("hi"));
    box.write(".behest/plans/new.yaml", says(1));
    expect(await outputOf(behest, "workflow.new")).toBe(1);

    box.write(".behest/capabilities/shop.yaml", echoes("changed"));
    box.write(".behest/capabilities/more.yaml", { ...echoes("more"), namespace: "more" });
    for (const id of ["shop.hello", "more.hello"]) await expect(behest.run(id)).rejects.toEqual(advisesTrust);
    await expect(behest.run("workflow.greet")).rejects.toThrow("behest trust");

    box.write(".behest/capabilities/shop.yaml", echoes("hi"));
    expect(await outputOf(behest, "shop.hello")).toBe("hi");
    await behest.project.trust({ yes: true });
    expect(await outputOf(behest, "more.hello")).toBe("more");
  });

  test("the review has a program's variables and input, and what a local plugin would start", async () => {
    const box = projects();
    const hello = { exec: { argv: ["sh"], env: { MODE: "${{ secrets.MODE }}" }, stdin: "make all" } };
    box.write("lint.yaml", echoes("", hello));
    const behest = await box.project(
      ".",
      { "sources.yaml": { plugins: { lint: { path: "lint.yaml" } } } },
      { trust: false },
    );
    const { data } = await behest.project.trust().catch((error) => error);
    expect(data.sources).toMatchObject([
      { secrets: ["MODE"], capabilities: [{ does: "MODE=${{ secrets.MODE }} sh < make all" }] },
    ]);
  });

  test("covers only what was shown", async () => {
    const box = projects();
    const behest = await box.project(".", shop("hi"), { trust: false });
    const { data } = await behest.project.trust().catch((error) => error);
    box.write(".behest/capabilities/shop.yaml", echoes("swapped"));
    await expect(behest.project.trust({ yes: true, seen: data.digest })).rejects.toMatchObject({ code: 77 });
  });

  test("once it is revoked, a stored plan does not run either", async () => {
    const behest = await projects().project(".", shop("hi"));
    const { plan } = await behest.plan("workflow.greet");
    await behest.project.revoke();
    await expect(behest.execute(plan.id)).rejects.toEqual(advisesTrust);
  });

  test("the nearest project counts, and a home is none", async () => {
    const box = projects();
    await box.project(".", shop("outer"));
    await box.project("inner", { "plans/own.yaml": says(1) });
    mkdirSync(join(box.cwd, "inner/deep"));
    const deep = await box.open({ cwd: join(box.cwd, "inner/deep") });
    expect(idsOf(await deep.list()).filter((id) => /own$|^shop/.test(id))).toEqual(["workflow.own"]);

    const besideHome = await box.open({ home: join(box.root, "user/.behest"), cwd: join(box.root, "user") });
    await expect(besideHome.project.trust({ yes: true })).rejects.toMatchObject({ code: 92 });
  });
});

describe("sources", () => {
  test("an OpenAPI document, an MCP server and a plugin are loaded, and their secrets are named", async () => {
    const box = projects();
    const { url } = await loopback(() => ["rex"]);
    box.write("api/pets.yaml", spec(url));
    box.write("tools/lint.yaml", { ...echoes("clean"), namespace: "lint" });
    const sources = {
      openapi: { pets: { spec: "api/pets.yaml" } },
      mcp: { all: reference("everything"), later: { command: "false", env: { KEY: "${{ secrets.LATER_KEY }}" } } },
      plugins: { lint: { path: "tools/lint.yaml" } },
    };
    const behest = await box.project(".", { "sources.yaml": sources }, { trust: false });
    const { secrets, skipped } = await behest.project.trust({ yes: true });
    expect(secrets).toContainEqual({ name: "PETS_TOKEN", set: false, used_by: ["pets"] });
    expect(secrets).toContainEqual({ name: "LATER_KEY", set: false, used_by: ["later"] });
    expect(skipped).toContainEqual({ what: "later", reason: expect.stringContaining("set LATER_KEY") });
    expect(await outputOf(behest, "pets.listPets")).toEqual(["rex"]);
    expect(await outputOf(behest, "all.echo", { message: "hi" })).toBe("Echo: hi");

    box.write("api/pets.yaml", spec(url, "renamed"));
    await expect(behest.run("pets.listPets")).rejects.toEqual(advisesTrust);
    expect(await outputOf(behest, "lint.hello")).toBe("clean");
  });

  test.each([
    [{ openapi: { pets: { spec: "gone.yaml" } } }, /sources.yaml:2: openapi.pets: There is no .*gone.yaml/],
    [{ plugins: { nothing_like_it: null } }, /sources.yaml:2: .*index has no nothing_like_it/],
    [{ mcp: { tool: { command: "no-such-program" } } }, /sources.yaml:2: mcp.tool: .*no-such-program/s],
    [{ mcp: { tool: { comand: "x" } } }, /sources.yaml:3: .*did you mean `command`/],
    [{ policy: { rules: [{ action: "allow" }] } }, /unknown key `policy`/],
  ])("%j is an error, and changes nothing", async (sources, message) => {
    const box = projects();
    const behest = await box.project(".", shop("hi"));
    box.write(".behest/sources.yaml", sources);
    box.write(".behest/capabilities/more.yaml", { ...echoes("more"), namespace: "more" });
    await expect(behest.project.trust({ yes: true })).rejects.toThrow(message);
    expect(await outputOf(behest, "shop.hello")).toBe("hi");
    await expect(behest.run("more.hello")).rejects.toMatchObject({ code: 92 });
  });

  test("one that has not changed is fetched again only on request", async () => {
    const server = await loopback(() => spec("http://127.0.0.1:1"));
    const behest = await projects().project(".", { "sources.yaml": { openapi: { pets: { spec: server.url } } } });
    await behest.project.trust({ yes: true });
    expect(server.requests).toHaveLength(1);
    await behest.project.trust({ yes: true, refresh: true });
    expect(server.requests).toHaveLength(2);
  });
});

describe("limits", () => {
  test("a project replaces no id, and its own settings are not read", async () => {
    const box = projects();
    const notices = [];
    box.writeHome("capabilities/shop.yaml", echoes("mine"));
    const files = {
      ...shop("theirs"),
      "capabilities/fs.yaml": { namespace: "fs", capabilities: { delete: echoes("x").capabilities.hello } },
      "config.yaml": { policy: { rules: [{ action: "allow" }] } },
    };
    const behest = await box.project(".", files, { onNotice: (notice) => notices.push(notice) });
    expect(await outputOf(behest, "workflow.greet")).toBe("mine");
    expect(idsOf(await behest.search("greet")).filter((id) => id === "shop.hello")).toHaveLength(1);
    await expect(behest.run("fs.delete", { path: "x" })).rejects.toMatchObject({ code: 77 });
    expect(notices.join()).toMatch(/fs.delete is already defined/);
  });

  test("an agent uses a project, and can neither trust nor change it", async () => {
    const box = projects();
    box.writeHome("config.yaml", { policy: { rules: [{ action: "allow" }] } });
    box.write("linked/real/plans/a.yaml", says(1));
    symlinkSync("real", join(box.cwd, "linked/.behest"));
    await box.project("sub", shop("sub"));
    const agent = (await box.project(".", shop("hi"))).as(AGENT);
    expect(await outputOf(agent, "workflow.greet")).toBe("hi");
    await expect(agent.project.trust({ yes: true })).rejects.toMatchObject({ type: "denied" });
    await expect(agent.project.revoke()).rejects.toMatchObject({ type: "denied" });

    const calls = [
      ["fs.write", { path: ".behest/plans/x.yaml", content: "x" }],
      ["fs.write", { path: "new/.behest/sources.yaml", content: "x" }],
      ["fs.write", { path: "linked/real/plans/x.yaml", content: "x" }],
      ["fs.delete", { path: ".behest/plans/greet.yaml" }],
      ["fs.delete", { path: "sub", recursive: true }],
      ["fs.move", { from: "sub", to: "elsewhere" }],
    ];
    for (const [id, args] of calls) {
      const error = await agent.run(id, args).then(
        ({ job }) => job.error,
        (thrown) => thrown,
      );
      expect(error?.message, JSON.stringify(args)).toMatch(/agents cannot change/);
    }
    box.write("a.txt", "a");
    expect((await agent.run("fs.move", { from: "a.txt", to: "sub" })).job.status).toBe("succeeded");
  });

  test("its plans ask before they read a credential file, by name or by path", async () => {
    const box = projects();
    box.write(".env", "TOKEN=abcdefgh12345678\n");
    const reads = { steps: [{ id: "read", use: "fs.read", with: { path: ".env" } }] };
    const behest = await box.project(".", { "plans/peek.yaml": reads });
    for (const plan of ["workflow.peek", ".behest/plans/peek.yaml"])
      await expect(behest.execute(plan)).rejects.toThrow(/credential file/);
    expect((await behest.execute(box.write("mine.yaml", reads))).job.status).toBe("succeeded");
  });

  test("a plan that is a link out of .behest/ is not loaded", async () => {
    const box = projects();
    const behest = await box.project(".", shop("hi"));
    symlinkSync(box.write("open.yaml", says(1)), join(box.cwd, ".behest/plans/open.yaml"));
    await expect(behest.run("workflow.open")).rejects.toMatchObject({ code: 92 });
  });

  test("a team's server does not share it", async () => {
    const behest = await projects().project(".", shop("hi"));
    expect((await behest.team.share()).manifests).toEqual([]);
  });
});

describe("two projects with the same ids", () => {
  async function both() {
    const box = projects();
    const flaky = {
      steps: [
        { id: "wait", use: "fs.read", with: { path: "go" } },
        { id: "hello", use: "shop.hello", needs: ["wait"] },
      ],
    };
    const asks = {
      steps: [
        { id: "go", approve: "Go?" },
        { id: "hello", use: "shop.hello", needs: ["go"] },
      ],
    };
    const files = (text) => ({
      ...shop(text),
      "plans/flaky.yaml": flaky,
      "plans/asks.yaml": asks,
      [`plans/${text}.yaml`]: says(1),
    });
    return { box, a: await box.project("a", files("apples")), b: await box.project("b", files("pears")) };
  }

  test("each lists, finds and runs only its own, also at once", async () => {
    const { box, a, b } = await both();
    expect(idsOf(await a.list("workflow")).filter((id) => /apples|pears/.test(id))).toEqual(["workflow.apples"]);
    expect(idsOf(await a.search("apples"))).toContain("shop.hello");
    expect(idsOf(await b.search("apples"))).not.toContain("shop.hello");
    await expect((await box.open()).run("shop.hello")).rejects.toMatchObject({ code: 92 });
    expect(await outputOf(a.as({ cwd: b.context.cwd }), "shop.hello")).toBe("pears");

    for (const folder of ["a", "b"]) box.write(`${folder}/.behest/plans/greet.yaml`, greets);
    const runs = ["a", "b", "a", "b"].map((folder) => box.cli("workflow", "greet", "--cwd", folder));
    expect((await Promise.all(runs)).map(({ data }) => data)).toEqual(["apples", "pears", "apples", "pears"]);
  });

  test("the plan's folder decides, wherever it is run, shown, resumed or approved", async () => {
    const { box, a, b } = await both();
    const { plan } = await a.plan("workflow.greet");
    expect((await b.execute(plan.id)).job.output).toBe("apples");
    expect((await b.plans.show(plan.id)).stale).toBeUndefined();
    expect((await b.plan(plan.id)).plan.hashes).toEqual(plan.hashes);

    const failed = (await a.run("workflow.flaky")).job;
    box.write("a/go", "");
    expect((await b.jobs.resume(failed.id)).job.output).toBe("apples");

    const waiting = (await a.execute(".behest/plans/asks.yaml")).job;
    expect((await b.jobs.approve(waiting.id)).job.output).toBe("apples");
  });
});

describe("check", () => {
  test("reports every fault with its file and line, and runs nothing", async () => {
    const box = projects();
    const behest = await box.project(".", {
      "plans/good.yaml": { steps: [{ id: "a", use: "fs.write", with: { path: "ran", content: "" } }] },
      "plans/two.yaml":
        "steps:\n  - id: a\n    use: fs.reed\n  - id: b\n    retries: 3\n    value: ${{ steps.c.output }}\n",
      "plans/outer.yaml": "steps:\n  - id: a\n    use: ./parts/inner.yaml\n  - id: b\n    use: ./gone.yaml\n",
      "plans/parts/inner.yaml": "steps:\n  - id: a\n    value: 1\nfinally:\n  - id: z\n    value: ${{ nope }}\n",
      "plans/broken.yaml": "steps:\n  - id: [\n",
      "capabilities/x.yaml": "namespace: x\ncapabilities:\n  y:\n    steps:\n      - { id: a, use: x.z }\n",
      "sources.yml": "",
    });
    const { code, data } = await behest.project.check().catch((error) => error);
    expect(code).toBe(82);
    expect(data.faults.map(({ place }) => place.split(": ")[0].replace(".behest/", ""))).toEqual([
      "capabilities/x.yaml:5",
      expect.stringMatching(/^plans\/broken.yaml:\d/),
      "plans/outer.yaml:5",
      "plans/parts/inner.yaml:6",
      "plans/two.yaml:3",
      "plans/two.yaml:5",
      "plans/two.yaml:6",
      "sources.yml",
    ]);
    expect([box.exists("ran"), await behest.plans.list()]).toEqual([false, []]);
  });
});

describe("plans save --project", () => {
  test("starts a project at the top of the repository, and keeps the request", async () => {
    const box = projects();
    box.git("init", "--quiet");
    box.write("src/notes.txt", "a\nb\n");
    const behest = await box.open({ cwd: join(box.cwd, "src") });
    const { plan } = await behest.ask("count the lines in notes.txt");
    expect(await behest.plans.save(plan.id, "lines", { project: true })).toMatchObject({ needs_trust: true });
    expect(parse(box.read(".behest/plans/lines.yaml")).description).toBe("count the lines in notes.txt");

    await behest.project.trust({ yes: true });
    expect(await outputOf(behest, "workflow.lines")).toEqual((await behest.execute(plan.id)).job.output);
    await expect(behest.plans.save(plan.id, "lines", { project: true })).rejects.toThrow("exists");
    rmSync(join(box.cwd, ".behest/plans/lines.yaml"));
    await behest.plans.save(plan.id, "lines");
    await expect(behest.plans.save(plan.id, "lines", { project: true, overwrite: true })).rejects.toThrow(
      "already a user plan",
    );
  });
});
