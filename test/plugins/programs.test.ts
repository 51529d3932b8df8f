import { createServer } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { loopback } from "../support/sandbox.ts";
import { missing, withManifest } from "./support.ts";

// The real programs against stand-ins for their servers. They are slow to start, so these run only on request.
const trial = (program, body) =>
  test.skipIf(!process.env.BEHEST_TRY_PLUGINS || missing(program))(`the ${program} manifest`, body, 240_000);

const AT = "2026-01-02T03:04:05Z";
const route = (routes, key) => Object.entries(routes).find(([part]) => new RegExp(part).test(key))?.[1];

/** Answers with the first entry whose pattern fits the method, address and body. */
const serve = (routes) =>
  loopback(({ method, url, body }, response) => {
    const reply = route(routes, `${method} ${url} ${body}`);
    if (typeof reply === "function") return reply(response);
    return typeof reply === "string" ? response.end(reply) : (reply ?? response.writeHead(404).end());
  });

trial("npm", async () => {
  const version = (name, number) => ({ name, version: number, license: "MIT", dist: {} });
  const { url, requests } = await serve({
    "^GET /pad": {
      name: "pad",
      "dist-tags": { latest: "2.0.0" },
      versions: { "1.0.0": version("pad", "1.0.0"), "2.0.0": version("pad", "2.0.0") },
    },
    "v1/search": { objects: [{ package: { ...version("pad", "2.0.0"), maintainers: [] } }] },
    "advisories/bulk": { pad: [{ id: 1, title: "Leak", severity: "high", vulnerable_versions: "<2.0.0" }] },
    "^PUT /app": {},
  });
  const { call, write } = await withManifest("npm", { npm_config_registry: url });
  write(".npmrc", `${url.slice(5)}/:_authToken=test`);
  write(
    "package.json",
    JSON.stringify({ name: "app", version: "1.0.0", scripts: { say: "echo" }, dependencies: { pad: "^1.0.0" } }),
  );
  expect(await call("list")).toEqual([{ name: "pad", version: null }]);
  write("node_modules/pad/package.json", JSON.stringify(version("pad", "1.0.0")));
  expect(await call("install")).toEqual({ added: 0, removed: 0, changed: 0 });
  expect(await call("list")).toEqual([{ name: "pad", version: "1.0.0" }]);
  expect(await call("view", { package: "pad@>=1" })).toMatchObject({ version: "2.0.0", license: "MIT" });
  await expect(call("view", { package: "owner/repository" })).rejects.toMatchObject({ code: 82 });
  expect(await call("search", { query: "pad" })).toMatchObject([{ name: "pad" }]);
  expect(await call("outdated")).toEqual([{ name: "pad", current: "1.0.0", wanted: "1.0.0", latest: "2.0.0" }]);
  expect(await call("audit")).toMatchObject([{ name: "pad", severity: "high", direct: true, fixable: true }]);
  expect(await call("scripts")).toEqual([{ name: "say", command: "echo" }]);
  expect(await call("run", { script: "say", args: ["--a", "b; c"] })).toBe("--a b; c");
  expect(await call("uninstall", { packages: ["pad"] })).toMatchObject({ removed: 1 });
  await call("publish", { tag: "next" });
  expect(JSON.parse(requests.at(-1).body)["dist-tags"]).toEqual({ next: "1.0.0" });
});

trial("terraform", async () => {
  const { call, write } = await withManifest("terraform");
  write(
    "infra/main.tf",
    'variable "x" {}\nresource "terraform_data" "a" {\ninput = var.x\n}\noutput "x" { value = var.x }\noutput "key" {\n  value     = "k"\n  sensitive = true\n}\n',
  );
  const folder = "infra";
  const changes = [{ address: "terraform_data.a", action: "create" }];
  expect(await call("init", { folder })).toContain("initialized");
  expect(await call("validate", { folder })).toEqual({ valid: true, problems: [] });
  expect(await call("fmt", { folder })).toEqual(["main.tf"]);
  expect(await call("fmt", { folder, write: true })).toEqual(["main.tf"]);
  expect(await call("fmt", { folder })).toEqual([]);
  expect(await call("plan", { folder, vars: ["x=a b"] })).toEqual({ file: "behest.tfplan", changes });
  expect(await call("apply", { folder })).toEqual(changes);
  expect(await call("state.list", { folder })).toEqual(["terraform_data.a"]);
  expect(await call("output", { folder })).toEqual({ x: "a b", key: null });
  expect(await call("workspace.list", { folder })).toEqual([{ name: "default", current: true }]);
  write("infra/bad.tf", "nonsense {}\n");
  expect(await call("validate", { folder })).toMatchObject({ valid: false, problems: [{ file: "bad.tf", line: 1 }] });
});

trial("terraform", async () => {
  // Its log is text on stderr, which must not hide the errors that are on stdout.
  const { call, write } = await withManifest("terraform", { TF_LOG: "info" });
  write("bad.tf", "nonsense {}\n");
  await expect(call("plan", {})).rejects.toThrow("Unsupported block type");
});

trial("docker", async () => {
  const { url, requests } = await serve({
    _ping: (response) => response.setHeader("Api-Version", "1.44").end("OK"),
    "containers/json": [{ Id: "c".repeat(64), Names: ["/web"], Image: "nginx", State: "running", Status: "Up" }],
    "containers/web/json": {
      Id: "c",
      Name: "/web",
      RestartCount: 1,
      Config: { Image: "nginx", Tty: true },
      State: { Status: "running", ExitCode: 0, StartedAt: AT },
      NetworkSettings: { Networks: {} },
    },
    "/logs": "ready\n",
    "containers/create": { Id: "new" },
    "images/json": [{ Id: `sha256:${"a".repeat(64)}`, RepoTags: ["nginx:1"], Size: 1000 }],
    "images/create": "",
    "^DELETE .*images": [{ Untagged: "nginx:1" }],
    "/volumes": { Volumes: [{ Name: "data", Driver: "local", Mountpoint: "/data" }] },
    "^(POST|DELETE) .*containers": (response) => response.writeHead(204).end(),
  });
  const { call } = await withManifest("docker", { DOCKER_HOST: url.replace("http", "tcp") });
  expect(await call("container.list", { all: true })).toMatchObject([{ name: "web", state: "running" }]);
  expect(await call("container.inspect", { container: "web" })).toMatchObject({
    name: "web",
    health: null,
    restarts: 1,
  });
  expect(await call("container.logs", { container: "web" })).toEqual({ stdout: "ready", stderr: "" });
  for (const verb of ["start", "stop", "restart", "remove"])
    expect(await call(`container.${verb}`, { containers: ["web"] })).toEqual(["web"]);
  expect(await call("container.run", { image: "nginx", env: ["A=1"], command: ["ls", "-l"] })).toBe("new");
  expect(JSON.parse(requests.find((request) => request.url.includes("create")).body)).toMatchObject({
    Env: ["A=1"],
    Cmd: ["ls", "-l"],
  });
  expect(await call("image.list")).toMatchObject([{ repository: "nginx", tag: "1" }]);
  expect(await call("image.pull", { image: "nginx:1" })).toContain("nginx:1");
  expect(await call("image.remove", { images: ["nginx:1"] })).toEqual(["Untagged: nginx:1"]);
  expect(await call("volume.list")).toEqual([{ name: "data", driver: "local", mountpoint: "/data" }]);
});

trial("kubectl", async () => {
  const metadata = { name: "web", namespace: "default", creationTimestamp: AT };
  const containers = [{ name: "web", image: "nginx" }];
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata,
    spec: { containers },
    status: {
      phase: "Running",
      containerStatuses: [{ restartCount: 3, state: { waiting: { reason: "CrashLoopBackOff" } } }],
    },
  };
  const deployment = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata,
    spec: { replicas: 2, template: { spec: { containers } } },
  };
  const event = {
    apiVersion: "v1",
    kind: "Event",
    metadata,
    involvedObject: { kind: "Pod", name: "web" },
    reason: "BackOff",
  };
  const list = (item) => ({ apiVersion: item.apiVersion, kind: `${item.kind}List`, items: [item] });
  const resources = (groupVersion, ...kinds) => ({
    groupVersion,
    resources: kinds.map((kind) => ({
      name: `${kind.toLowerCase()}s`,
      singularName: kind.toLowerCase(),
      kind,
      namespaced: true,
      verbs: ["get"],
    })),
  });
  const { url, requests } = await serve({
    "/log": "ready\n",
    "/pods/web": pod,
    "/pods": list(pod),
    "/scale": { apiVersion: "autoscaling/v1", kind: "Scale", metadata },
    "/deployments/web": deployment,
    "/deployments": list(deployment),
    "/events": list(event),
    "/apis/apps/v1": resources("apps/v1", "Deployment"),
    "/api/v1": resources("v1", "Pod", "Event"),
    " /apis\\?": { groups: [{ name: "apps", versions: [{ groupVersion: "apps/v1", version: "v1" }] }] },
    " /api\\?": { versions: ["v1"] },
  });
  const { call, write } = await withManifest("kubectl", { KUBECONFIG: "kube.yaml" });
  write("kube.yaml", {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test" } }],
    clusters: [{ name: "test", cluster: { server: url } }],
  });
  expect(await call("context.list")).toEqual([{ name: "test", cluster: "test", namespace: "default", current: true }]);
  expect(await call("pod.list")).toMatchObject([
    { name: "web", ready: false, waiting: "CrashLoopBackOff", restarts: 3 },
  ]);
  expect(await call("pod.logs", { pod: "web" })).toBe("ready");
  expect(await call("deployment.list")).toMatchObject([{ replicas: 2, ready: 0, images: ["nginx"] }]);
  expect(await call("event.list")).toMatchObject([{ object: "Pod/web", at: AT }]);
  expect(await call("get", { kind: "pods" })).toEqual(await call("get", { kind: "pod", name: "web" }));
  await expect(call("get", { kind: "secrets" })).rejects.toMatchObject({ code: 82 });
  expect(await call("deployment.scale", { deployment: "web", replicas: 0 })).toContain("scaled");
  expect(requests.at(-1).body).toContain('"replicas":0');
  expect(await call("deployment.restart", { deployment: "web" })).toContain("restarted");
});

trial("aws", async () => {
  const state = "<item><instanceId>i-1a</instanceId><currentState><name>pending</name></currentState></item>";
  const { url, requests } = await serve({
    GetCallerIdentity:
      "<R><GetCallerIdentityResult><Account>12</Account><Arn>arn:me</Arn></GetCallerIdentityResult></R>",
    DescribeInstances: `<R><reservationSet><item><instancesSet><item><instanceId>i-1a</instanceId><instanceType>t3.nano</instanceType><instanceState><name>running</name></instanceState><launchTime>${AT}</launchTime></item></instancesSet></item></reservationSet></R>`,
    "St(art|op)Instances": `<R><instancesSet>${state}</instancesSet></R>`,
    "/functions": { Functions: [{ FunctionName: "f", MemorySize: 128, LastModified: AT }] },
    logGroupName: { events: [{ timestamp: 1, logStreamName: "s", message: "m" }] },
    "list-type": `<R><Contents><Key>a.txt</Key><Size>2</Size><LastModified>${AT}</LastModified></Contents></R>`,
    "^(GET|HEAD) /files/a.txt": (response) =>
      response.writeHead(200, { "content-length": 2, "last-modified": AT, etag: '"e"' }).end("hi"),
    "^(PUT|DELETE) /files/": "",
    "^GET / ": `<R><Buckets><Bucket><Name>files</Name><CreationDate>${AT}</CreationDate></Bucket></Buckets></R>`,
  });
  const { call, read } = await withManifest("aws", {
    AWS_ENDPOINT_URL: url,
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_DEFAULT_REGION: "eu-west-1",
    AWS_EC2_METADATA_DISABLED: "true",
    PYENV_ROOT: join(homedir(), ".pyenv"),
  });
  const object = { bucket: "files", key: "a.txt" };
  expect(await call("whoami")).toEqual({ account: "12", arn: "arn:me" });
  expect(await call("s3.buckets")).toMatchObject([{ name: "files" }]);
  expect(await call("s3.list", { bucket: "files" })).toMatchObject([{ key: "a.txt", size: 2 }]);
  await expect(call("s3.list", { bucket: "files", prefix: "file://a.txt" })).rejects.toMatchObject({ code: 82 });
  await call("s3.download", { ...object, path: "a.txt" });
  expect(read("a.txt")).toBe("hi");
  await call("s3.upload", { ...object, path: "a.txt" });
  await call("s3.delete", object);
  expect(requests.slice(-2).map(({ method }) => method)).toEqual(["PUT", "DELETE"]);
  expect(await call("ec2.list")).toMatchObject([{ id: "i-1a", name: null, state: "running" }]);
  for (const verb of ["start", "stop"])
    expect(await call(`ec2.${verb}`, { ids: ["i-1a"] })).toEqual([{ id: "i-1a", state: "pending" }]);
  expect(await call("lambda.list")).toEqual([{ name: "f", runtime: null, memory_mb: 128, modified_at: AT }]);
  expect(await call("logs.search", { group: "g" })).toEqual([{ timestamp: 1, stream: "s", message: "m" }]);
});

trial("gh", async () => {
  const { call, write, root } = await withManifest("gh", {
    GH_TOKEN: "test",
    GH_CONFIG_DIR: "config",
    DO_NOT_TRACK: "1",
  });
  const url = "https://github.com/o/r/issues/7";
  const issue = {
    id: "I",
    number: 7,
    title: "Bug",
    state: "OPEN",
    url,
    createdAt: AT,
    author: { id: "U", login: "ann" },
    labels: { nodes: [{ name: "bug" }] },
    assignees: { nodes: [] },
  };
  const repository = (fields) => ({ data: { repository: { hasIssuesEnabled: true, ...fields } } });
  const routes = {
    "mutation IssueCreate": { data: { createIssue: { issue } } },
    "mutation CommentCreate": { data: { addComment: { commentEdge: { node: { url } } } } },
    "mutation IssueClose": { data: { closeIssue: { issue: { id: "I" } } } },
    "query IssueList": repository({ issues: { nodes: [issue] } }),
    "query IssueByNumber": repository({ issue: { __typename: "Issue", ...issue } }),
    "query PullRequestList": repository({ pullRequests: { nodes: [{ ...issue, headRefName: "fix" }] } }),
    "query RepositoryReleaseList": {
      data: { repository: { releases: { nodes: [{ tagName: "v1", publishedAt: AT }] } } },
    },
    "query \\w*Repo\\w*Info": repository({ id: "R", name: "r", owner: { login: "o" }, viewerPermission: "ADMIN" }),
    "/actions/workflows": { workflows: [{ id: 1, name: "CI" }] },
    "/actions/runs": { workflow_runs: [{ id: 5, workflow_id: 1, status: "completed", conclusion: "failure" }] },
  };
  const server = createServer(async (request, response) => {
    const reply = route(routes, `${request.url} ${await text(request)}`) ?? { data: {} };
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  }).listen(join(root, "gh.sock"));
  onTestFinished(() => void server.close());
  write("config/config.yml", { version: "1", http_unix_socket: join(root, "gh.sock") });
  const repo = "o/r";
  const shown = { number: 7, state: "open", author: "ann", labels: ["bug"] };
  expect(await call("issue.list", { repo })).toMatchObject([shown]);
  expect(await call("issue.view", { repo, number: 7 })).toMatchObject(shown);
  expect(await call("issue.create", { repo, title: "Bug" })).toEqual({ number: 7, url });
  expect(await call("issue.comment", { repo, number: 7, body: "--seen" })).toBe(url);
  expect(await call("issue.close", { repo, number: 7 })).toContain("Closed issue");
  expect(await call("pr.list", { repo })).toMatchObject([{ ...shown, head: "fix" }]);
  expect(await call("run.list", { repo })).toMatchObject([{ id: 5, workflow: "CI", conclusion: "failure" }]);
  expect(await call("release.list", { repo })).toMatchObject([{ tag: "v1" }]);
  await expect(call("issue.list", { repo: "example.test/o/r" })).rejects.toMatchObject({ code: 82 });
});
