// Tasks over nested JSON and YAML, and JSON lines, among them edits of one key.
import { fileOfText, fileWith, names, number, numberForEach, question } from "./expectations.ts";
import { jsonLines, seededNumbers, times } from "./files.ts";
import { column, distinct, greatest, mean, per, query, save, set, sum } from "./reference.ts";

const between = seededNumbers(23);

const MEMORY = { gateway: 256, worker: 2048, mailer: 384, indexer: 1024 };

const deployment = ({ workers = 2, databasePort = 5432 } = {}) => `# Production. Ask before you change this.
workloads:
  gateway:
    scaling:
      instanceCount: 2
    limits:
      memMiB: ${MEMORY.gateway}
  worker:
    scaling:
      instanceCount: ${workers} # one for each queue
    limits:
      memMiB: ${MEMORY.worker}
  mailer:
    scaling:
      instanceCount: 1
    limits:
      memMiB: ${MEMORY.mailer}
  indexer:
    scaling:
      instanceCount: 4
    limits:
      memMiB: ${MEMORY.indexer}
backing:
  redis:
    conn:
      tcpPort: 6379
      timeoutSec: 5
  postgres:
    conn:
      tcpPort: ${databasePort}
      timeoutSec: 20
`;

const UPLOAD_MS = 45_000;

function settings({ telemetry = true, fontSize = 12 } = {}) {
  const value = {
    appearance: { typography: { face: "Inter", sizePt: fontSize }, iconSizePx: 12 },
    privacy: { sendUsageStats: telemetry, rememberRecentFiles: true },
    transfers: { up: { giveUpAfterMs: UPLOAD_MS, maxMb: 250 }, down: { giveUpAfterMs: 90_000, maxMb: 800 } },
  };
  return `${JSON.stringify(value, null, "\t")}\n`;
}

const tickets = times(14, (at) => ({
  key: `WEB-${201 + at}`,
  owner: at % 5 === 3 ? null : ["Amira", "Boris", "Chen"][between(0, 2)],
  points: between(1, 13),
  comments: between(0, 4),
}));
const assigned = tickets.filter(({ owner }) => owner);
const asExported = ({ key, owner, points, comments }) => ({
  ref: key,
  fields: {
    handler: owner && { displayName: owner },
    estimate: { storyPts: points },
    thread: times(comments, () => ({ body: "Any news?" })),
  },
});

const calls = times(60, () => ({
  route: ["/cart", "/search", "/login", "/export"][between(0, 3)],
  status: [200, 200, 200, 404, 500, 503][between(0, 5)],
  milliseconds: between(8, 900),
  user: between(0, 5) === 0 ? undefined : `u${between(1, 19)}`,
}));
const asLogged = ({ route, status, milliseconds, user }, at) => ({
  seq: at,
  req: { tpl: route, auth: user && { uid: user } },
  res: { sc: status, dur_ms: milliseconds },
});

export const files = {
  "deploy.yaml": deployment(),
  "settings.json": settings(),
  "tickets.json": JSON.stringify({ meta: { page: 1 }, result: { entries: tickets.map(asExported) } }, null, 2),
  "requests.jsonl": jsonLines(calls.map(asLogged)),
};

const TICKETS = "(SELECT unnest(result.entries) AS ticket FROM t)";
const WORKLOADS = "(UNPIVOT (SELECT workloads.* FROM t) ON COLUMNS(*))";

export const tasks = {
  "deploy-replicas": {
    request: "scale the worker to 5 replicas in deploy.yaml",
    expects: fileOfText("deploy.yaml", deployment({ workers: 5 })),
    plan: [set("deploy.yaml", "workloads.worker.scaling.instanceCount", 5)],
  },
  "deploy-port": {
    request: "our Postgres moved to port 6543, update deploy.yaml",
    expects: fileOfText("deploy.yaml", deployment({ databasePort: 6543 })),
    plan: [set("deploy.yaml", "backing.postgres.conn.tcpPort", 6543)],
  },
  "deploy-memory": {
    request: "which services in deploy.yaml get more than 512 MB of memory?",
    expects: names(
      Object.keys(MEMORY).filter((name) => MEMORY[name] > 512),
      Object.keys(MEMORY),
    ),
    plan: [query(`SELECT name FROM ${WORKLOADS} WHERE value.limits.memMiB > 512`, "deploy.yaml")],
  },
  "settings-telemetry": {
    request: "turn off telemetry in settings.json",
    expects: fileOfText("settings.json", settings({ telemetry: false })),
    plan: [set("settings.json", "privacy.sendUsageStats", false)],
  },
  "settings-font": {
    request: "make the font size 15 in settings.json",
    expects: fileOfText("settings.json", settings({ fontSize: 15 })),
    plan: [set("settings.json", "appearance.typography.sizePt", 15)],
  },
  "settings-timeout": {
    request: "what's the upload timeout in settings.json, in seconds?",
    expects: number(UPLOAD_MS / 1000),
    plan: [query("SELECT transfers.up.giveUpAfterMs / 1000 AS seconds FROM t", "settings.json")],
  },
  "tickets-points": {
    request: "how many story points does each person have in tickets.json?",
    expects: numberForEach(per(assigned, "owner", (own) => sum(own, "points"))),
    plan: [
      query(
        `SELECT ticket.fields.handler.displayName, sum(ticket.fields.estimate.storyPts) FROM ${TICKETS} GROUP BY 1`,
        "tickets.json",
      ),
    ],
  },
  "tickets-unassigned": {
    request: "which tickets in tickets.json aren't assigned to anyone?",
    expects: names(
      column(
        tickets.filter(({ owner }) => !owner),
        "key",
      ),
      column(tickets, "key"),
    ),
    plan: [query(`SELECT ticket.ref FROM ${TICKETS} WHERE ticket.fields.handler IS NULL`, "tickets.json")],
  },
  "tickets-comments": {
    request: "turn tickets.json into comments.csv, with just the ticket id and its number of comments",
    expects: fileWith("comments.csv", numberForEach(per(tickets, "key", ([{ comments }]) => comments))),
    plan: [
      query(`SELECT ticket.ref, len(ticket.fields.thread) AS comments FROM ${TICKETS}`, "tickets.json"),
      save("comments.csv"),
    ],
  },
  "requests-slowest": {
    request: "which one endpoint is slowest on average in requests.jsonl?",
    expects: names([greatest(per(calls, "route", (own) => mean(own, "milliseconds")))], distinct(calls, "route")),
    plan: [query("SELECT req.tpl FROM t GROUP BY 1 ORDER BY avg(res.dur_ms) DESC LIMIT 1", "requests.jsonl")],
  },
  "requests-errors": {
    request: "count the 5xx responses in requests.jsonl",
    expects: number(calls.filter(({ status }) => status >= 500).length),
    plan: [query("SELECT count(*) FROM t WHERE res.sc >= 500", "requests.jsonl")],
  },
  "requests-users": {
    request: "how many different signed-in users show up in requests.jsonl?",
    expects: number(distinct(calls, "user").filter(Boolean).length),
    plan: [query("SELECT count(DISTINCT req.auth.uid) FROM t", "requests.jsonl")],
  },
  "deploy-timeout": { request: "set the timeout in deploy.yaml to 30", needs: "question", expects: question },
  "settings-limit": { request: "change the upload size limit in settings.json", needs: "question", expects: question },
};
