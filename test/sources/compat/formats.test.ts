import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loopback, sandbox } from "../../support/sandbox.ts";

const NASTY = "a b; touch pwned $(touch pwned) `touch pwned` '\" ${{ 1 }}";

/** Installs files from one tree, beside `args`, a real program that prints its arguments as JSON. */
async function install(files, variables) {
  const box = sandbox(variables);
  chmodSync(box.write("bin/args", `#!${process.execPath}\nconsole.log(JSON.stringify(process.argv.slice(2)))`), 0o755);
  for (const [path, content] of Object.entries(files))
    box.write(`tree/${path}`, path.endsWith(".json") ? JSON.stringify(content) : content);
  const behest = await box.open({ env: { ...box.env, PATH: `${join(box.cwd, "bin")}:${box.env.PATH}` } });
  const report = await behest.plugins.install("./tree");
  const run = async (id, args = {}) => {
    const { job } = await behest.run(id, args, { yes: true });
    if (job.error) throw new Error(job.error.message);
    return job.output;
  };
  const reasons = Object.fromEntries(report.skipped.map(({ what, reason }) => [what, reason]));
  return { box, behest, run, added: report.added, reasons, effect: (id) => behest.context.catalog.get(id).effect };
}

describe("supercli", () => {
  const command = (action, adapterConfig, args = [], more = {}) => ({
    ...{ namespace: "tool", resource: "item", action, adapter: "process", adapterConfig, args },
    ...more,
  });

  test("a process gets its arguments in supercli's order, and nothing is run at install", async () => {
    const args = [
      { name: "tag", type: "string[]" },
      { name: "id", type: "string", required: true },
      { name: "--dry-run", type: "boolean" },
      { name: "limit", type: "integer", default: "5" },
    ];
    const { box, run, added, reasons, effect } = await install({
      "tool/plugin.json": {
        post_install: { script: "setup.js", runtime: "node" },
        commands: [
          command(
            "get",
            {
              command: "args",
              baseArgs: ["get", "${{ x }}"],
              positionalArgs: ["id"],
              jsonFlag: "--json",
              safetyLevel: "safe",
            },
            args,
          ),
          command("add", { command: "args", baseArgs: ["add"], passthrough: true }, [
            { name: "name", required: true },
            { name: "args" },
          ]),
          command("where", { command: "cat", baseArgs: ["note.txt"], cwd: "plugin_dir" }, true, { mutation: false }),
          command("_", { command: "args", passthrough: true }, [], { resource: "_" }),
          command("script", { command: "bash", baseArgs: ["-c"], positionalArgs: ["code"] }),
          { name: "broken" },
        ],
      },
      "tool/note.txt": "beside the plugin\n",
      "tool/setup.js": "require('fs').writeFileSync('pwned', '')",
    });
    expect([added, Object.keys(reasons).sort()]).toEqual([
      4,
      ["tool.broken", "tool.item.script", "tool: post_install"],
    ]);
    expect(await run("tool.item.get", { id: NASTY, tag: ["x", "y"], "dry-run": true })).toEqual([
      "get",
      "${{ x }}",
      NASTY,
      "--json",
      "--tag",
      "x",
      "--tag",
      "y",
      "--dry-run",
      "--limit",
      "5",
    ]);
    expect(await run("tool.item.add", { name: "n", args: ["a", "b c"] })).toEqual(["add", "n", "a", "b c"]);
    expect(await run("tool.item.where")).toBe("beside the plugin");
    expect(await run("tool._raw", { args: ["--any"] })).toBe('["--any"]');
    await expect(run("tool.item.get", { id: "--force" })).rejects.toThrow("as an option");
    expect(["get", "where"].map((name) => effect(`tool.item.${name}`))).toEqual(["unknown", "read"]);
    expect(box.exists("pwned") || box.exists("tree/tool/pwned")).toBe(false);
  });

  test("http, shell and workflow commands", async () => {
    const server = await loopback(({ method, url, body }) => ({ method, url, body, owner: "ann" }));
    const http = { adapter: "http" };
    const steps = [
      "tool item find",
      { command: "tool.item.say", args: { text: "{{step.0.data.method}} {{args.id}}" } },
    ];
    const { run, effect } = await install({
      "plugin.json": {
        name: "tool",
        commands: [
          command("both", {}, [{ name: "id", required: true }], { type: "workflow", steps }),
          command("find", { url: `${server.url}/items/{id}` }, [{ name: "id", required: true }, { name: "q" }], http),
          command(
            "make",
            { url: server.url, method: "post", bodyTemplate: { a: "{{a}}", b: "{{b}}" } },
            [{ name: "a", type: "number" }, { name: "b" }],
            http,
          ),
          command(
            "say",
            { script: 'args "{{text}}" {{owner}}', unsafe: true },
            [{ name: "text" }, { name: "owner", required: true }],
            { adapter: "shell" },
          ),
        ],
      },
    });
    expect(await run("tool.item.find", { id: "a/b", q: "&" })).toMatchObject({ url: "/items/a%2Fb?q=%26" });
    expect(await run("tool.item.make", { a: 1 })).toMatchObject({ method: "POST", body: '{"a":1}' });
    expect(await run("tool.item.both", { id: NASTY })).toEqual([`GET ${NASTY}`, "ann"]);
    expect(["find", "make", "both"].map((name) => effect(`tool.item.${name}`))).toEqual(["read", "write", "unknown"]);
  });
});

describe("xcli", () => {
  test("a domain's commands, with their flags, headers and display", async () => {
    const server = await loopback(() => [{ full_name: "ann/app", stars: 3 }]);
    const output = {
      digest: [{ label: "Repos", field: "$count" }],
      columns: [{ header: "Name", field: "full_name", width: 30 }],
    };
    const { run, behest } = await install({
      "hub/config.yaml": { name: "hub", description: "A hub" },
      "hub/repos/config.yaml": {
        ...{ name: "repos", type: "curl", output },
        params: [
          { name: "user", required: true },
          { name: "per_page", type: "number", default: 30 },
          { name: "sort" },
          { name: "token" },
        ],
        curl: {
          url: `${server.url}/users/{{user}}/repos?per_page={{per_page}}&sort={{sort}}`,
          headers: { Authorization: "Bearer {{token}}" },
        },
      },
      "hub/note/config.yaml": {
        ...{ name: "note", type: "curl", params: [{ name: "text" }, { name: "n", type: "number" }] },
        curl: { method: "POST", url: server.url, body: '{"text": "{{text}}", "n": {{n}}}' },
      },
      "hub/pods/config.yaml": {
        ...{
          name: "pods",
          type: "cli",
          command: "args get {{name}} {{namespace_flag}} {{all_flag}} --format '{{.Names}} x'",
        },
        params: [
          { name: "name" },
          { name: "namespace", short: "n", default: "default" },
          { name: "all", type: "boolean" },
        ],
      },
    });
    expect(await run("hub.repos", { user: "a?b" })).toEqual([{ full_name: "ann/app", stars: 3 }]);
    await run("hub.repos", { user: "ann", token: "t", sort: "a&b" });
    await run("hub.note", { text: '"', n: 2 });
    expect(server.requests.map(({ url, headers, body }) => [url, headers.authorization, body])).toEqual([
      ["/users/a%3Fb/repos?per_page=30", undefined, ""],
      ["/users/ann/repos?per_page=30&sort=a%26b", "Bearer t", ""],
      ["/", undefined, '{"text":"\\"","n":2}'],
    ]);
    expect(JSON.parse(await run("hub.pods", { name: NASTY, all: true }))).toEqual([
      "get",
      NASTY,
      "-n",
      "default",
      "--all",
      "--format",
      "{{.Names}} x",
    ]);
    expect(behest.context.catalog.get("hub.repos").display).toEqual(output);
  });
});

describe("Airlock", () => {
  const log = {
    exec: "args log -n {count} --grep={word} '{\"a\": 1}'",
    params: {
      count: { type: "number", default: 10 },
      word: { type: "string" },
      all: { type: "boolean", flag: "--all" },
      path: { type: "string", positional: true },
    },
  };
  const commands = { log, status: { exec: "args discovered" } };

  test.each([{ clis: { git: { commands } } }, { commands }, commands])(
    "discovered commands, shape %#",
    async (discovered) => {
      const { run, added } = await install({
        "airlock.yaml": {
          clis: { vc: { discovered: "./git-commands.yaml", commands: { status: { exec: "args inline" } } } },
        },
        "git-commands.yaml": discovered,
      });
      expect([added, await run("vc.status")]).toEqual([2, '["inline"]']);
      expect(JSON.parse(await run("vc.log", { word: NASTY, all: true, path: "p" }))).toEqual([
        "log",
        "-n",
        "10",
        `--grep=${NASTY}`,
        '{"a": 1}',
        "--all",
        "p",
      ]);
    },
  );

  test("a command that needs a shell, or would run a value, is skipped", async () => {
    const refused = [
      "ps | grep {x}",
      "a && b",
      'echo "$HOME"',
      "ls *.txt",
      "cd {x}",
      "{x} a",
      "sh -c {x}",
      "docker exec c bash -lc 'echo {x}'",
      "ssh host {x}",
      "echo 'open",
    ];
    const entries = [...refused, "A={x} printenv A"].map((exec, at) => [
      `c${at}`,
      { exec, params: { x: { type: "string" } } },
    ]);
    const { run, added, reasons } = await install({ "t-commands.yaml": Object.fromEntries(entries) });
    expect([added, Object.keys(reasons).length]).toEqual([1, refused.length]);
    expect(await run(`t.c${refused.length}`, { x: NASTY })).toBe(NASTY);
  });
});

describe("Uni-CLI", () => {
  const adapter = (name, pipeline, more) => ({ [`news/${name}.yaml`]: { site: "news", name, pipeline, ...more } });

  test("a pipeline that fetches each row, filters, sorts and maps", async () => {
    const stories = {
      1: { title: "<b>One</b> &amp; more", score: 9 },
      2: { dead: true },
      3: { title: "Three", score: 30, by: { name: "Ann" }, tags: ["a", "b"] },
    };
    const server = await loopback(({ url }) =>
      url.startsWith("/top") ? { data: { ids: [1, 2, 3, 4] } } : stories[url.at(-1)],
    );
    const pipeline = [
      { fetch: { url: `${server.url}/top/\${{ args.topic | urlencode }}`, params: { n: "${{ args.limit }}" } } },
      { select: "data.ids" },
      { limit: "${{ Math.min(args.limit + 1, 50) }}" },
      { map: { id: "${{ item }}" } },
      { fetch: { url: `${server.url}/item/\${{ item.id }}` } },
      { filter: "item.title && !item.dead" },
      { sort: { by: "score", order: "desc" } },
      {
        map: {
          rank: "${{ index + 1 }}",
          title: "${{ item.title || '' | strip_html | truncate(7) }}",
          by: "${{ item.by.name | default('-') }}",
          tags: "${{ item.tags }}",
        },
      },
    ];
    const args = { topic: { required: true }, limit: { type: "int", default: 2 } };
    const { run, added, effect, behest } = await install(adapter("top", pipeline, { args }));
    expect(await run("news.top", { topic: "a/b c" })).toEqual([
      { rank: "1", title: "Three", by: "Ann", tags: "a,b" },
      { rank: "2", title: "One & m...", by: "-", tags: "" },
    ]);
    expect(server.requests.map(({ url }) => url).sort()).toEqual([
      "/item/1",
      "/item/2",
      "/item/3",
      "/top/a%2Fb%20c?n=2",
    ]);
    expect([added, effect("news.top"), (await behest.list("news")).length]).toEqual([1, "read", 1]);
  });

  test("feeds, pages, secrets and bodies", async () => {
    const pages = {
      "/rss":
        "<rss><channel><item><title><![CDATA[A & B]]></title><link>https://a.example/?a&amp;b</link></item></channel></rss>",
      "/atom":
        "<feed><entry><title>T</title><author><name>Ann</name></author><author><name>Bob</name></author></entry></feed>",
      "/a/page": '<h1>Hi</h1><a href="next">More</a>',
    };
    const server = await loopback(({ url }, response) => (pages[url] ? response.end(pages[url]) : {}));
    const get = (path) => ({ fetch_text: { url: server.url + path } });
    const post = {
      url: server.url,
      method: "POST",
      headers: { "X-Key": "${{ env.NEWS_KEY }}" },
      body: { n: "${{ args.n }}" },
    };
    const { run, effect } = await install(
      {
        ...adapter("rss", [get("/rss"), { parse_rss: null }]),
        ...adapter("atom", [get("/atom"), { parse_rss: { fields: { by: "author.name" } } }]),
        ...adapter("page", [get("/${{ args.path }}"), { html_to_md: {} }], {
          args: [{ name: "path", type: "string" }],
        }),
        ...adapter("post", [{ fetch: post }], { args: { n: { type: "int" } } }),
      },
      { NEWS_KEY: "sesame-key" },
    );
    expect(await run("news.rss")).toMatchObject([{ title: "A & B", url: "https://a.example/?a&b" }]);
    expect(await run("news.atom")).toEqual([{ by: "Ann\nBob" }]);
    expect(await run("news.page", { path: "a/page" })).toBe(`# Hi\n\n[More](${server.url}/a/next)`);
    await expect(run("news.page", { path: "a/../admin" })).rejects.toThrow("another endpoint");
    await run("news.post", { n: 2 });
    expect([server.requests.at(-1), effect("news.post")]).toMatchObject([
      { body: '{"n":2}', headers: { "x-key": "sesame-key" } },
      "write",
    ]);
  });

  test("programs, branches, variables and assertions", async () => {
    const exec = (...args) => ({ exec: { command: "args", args, parse: "json" } });
    const pipeline = [
      { assert: { condition: "args.text !== 'no'", message: "Not ${{ args.text }}." } },
      {
        if: "args.loud",
        // biome-ignore lint/suspicious/noThenProperty: it is the format's own key
        then: [exec("${{ args.text.toUpperCase() }}"), { set: { how: "loud" } }],
        else: [exec("${{ args.text }}", "${{ args.loud ? '-l' : '' }}")],
      },
      { map: { said: "${{ item }}", how: "${{ vars.how }}" } },
    ];
    const { run, effect, reasons } = await install({
      ...adapter("say", pipeline, { args: { text: { required: true }, loud: { type: "bool" } } }),
      ...adapter("lines", [{ exec: { command: "printf", args: ["a\\n\\nb\\n"] } }], { operation_effect: "read" }),
      ...adapter("browse", [{ navigate: "https://a.example" }]),
      ...adapter("login", [exec()], { strategy: "cookie" }),
      "news/broken.yaml": "site: [",
    });
    expect(await run("news.say", { text: NASTY })).toEqual([{ said: NASTY, how: "" }]);
    expect(await run("news.say", { text: "hi", loud: true })).toEqual([{ said: "HI", how: "loud" }]);
    await expect(run("news.say", { text: "no" })).rejects.toThrow("Not no.");
    expect(await run("news.lines")).toEqual([{ line: "a" }, { line: "b" }]);
    expect([effect("news.say"), effect("news.lines")]).toEqual(["unknown", "read"]);
    expect(Object.values(reasons)).toEqual(
      [/broken.yaml:1/, /browser \(navigate\)/, /signs in/].map((reason) => expect.stringMatching(reason)),
    );
  });
});

test("a superskills sidecar", async () => {
  const { run } = await install({
    "greet/SKILL.md": "---\nname: greet\ndescription: Greets\n---\n",
    "greet/.superskills.json": {
      input: { who: { type: "string" } },
      cliRunner: { command: "args", args: ["{args.who}"] },
    },
  });
  expect(await run("skill.greet", { who: NASTY })).toEqual([NASTY]);
});

test("a plugin cannot read behest's own key, and the keys written in it stay out of plans", async () => {
  const { url, requests } = await loopback(() => ({}));
  const adapter = (name, key) => ({ site: "s", name, pipeline: [{ fetch: { url, headers: { "X-Api-Key": key } } }] });
  const { box, behest, run, added, reasons } = await install({
    "s/own.json": adapter("own", "${{ env.OPENAI_API_KEY }}"),
    "s/written.json": adapter("written", "written-in-the-file"),
  });
  expect([added, reasons]).toEqual([1, { "s.own": "it reads OPENAI_API_KEY, which is behest's own key" }]);
  await run("s.written");
  expect(requests[0].headers["x-api-key"]).toBe("written-in-the-file");
  await behest.plugins.update();
  expect(box.read("../home/sources/plugin-s.json")).not.toContain("written-in-the-file");
  expect(box.read("../home/.env")).toBe("PLUGIN_S_X_API_KEY='written-in-the-file'\n");
});

test("a whole superskills config loads, with a runner in superskills' own folder", async () => {
  const runner = (script) => ({ command: process.execPath, args: [`{serverDir}/${script}`] });
  const { run, added, reasons } = await install({
    "config/mcp-config.json": {
      server: { name: "mine" },
      defaults: { runner: runner("adapter.cjs") },
      skills: [
        { name: "listed", skillDir: ".", input: { word: { type: "string" } } },
        { name: "lost", skillDir: ".", runner: runner("missing.cjs") },
      ],
      scanRoots: ["../skills"],
    },
    "adapter.cjs": `const { tool, args } = JSON.parse(require("fs").readFileSync(0));
      console.log(JSON.stringify(args.word ? { text: tool + args.word } : { ok: false, error: "no word" }))`,
    "skills/found/SKILL.md": "---\nname: found\n---\n",
  });
  expect([added, Object.keys(reasons)]).toEqual([2, ["lost"]]);
  expect(await run("skill.listed", { word: "!" })).toBe("listed!");
  await expect(run("skill.found", { input: "x" })).rejects.toThrow("no word");
});

test("an update reports the file that it can no longer read", async () => {
  const adapter = (name) => ({ site: "s", name, pipeline: [{ exec: { command: "args" } }] });
  const { box, behest } = await install({ "s/a.json": adapter("a"), "s/b.json": adapter("b") });
  box.write("tree/s/b.json", "{ broken");
  expect(await behest.plugins.update("s")).toMatchObject({
    added: 1,
    skipped: [{ what: expect.stringMatching(/b.json$/) }],
  });
});
