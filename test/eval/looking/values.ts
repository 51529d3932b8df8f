// Tasks that names and types do not settle: they turn on how values are spelt, or on the format of a log's lines.
import { fileOfLines, fileOfText, names, number, numberForEach } from "./expectations.ts";
import { delimited, jsonLines, lines, seededNumbers, times } from "./files.ts";
import { column, distinct, greatest, per, query, script, set, sum } from "./reference.ts";

const between = seededNumbers(47);
const twoDigits = (value) => String(value).padStart(2, "0");

const invoices = times(30, (at) => ({
  id: `INV-${500 + at}`,
  state: ["PAID", "UNPAID", "PAID", "CXL"][between(0, 3)],
  country: ["DEU", "FRA", "AUT"][between(0, 2)],
  day: between(1, 28),
  month: between(1, 4),
  amount: between(5000, 99_000) / 100,
}));
const asRow = ({ id, state, country, day, month, amount }) => [
  id,
  state,
  country,
  `${twoDigits(day)}/${twoDigits(month)}/2026`,
  amount,
];

const guests = [
  ["Alba", "Y", true],
  ["Bram", "no", false],
  ["Ciro", "yes", true],
  ["Dina", "", false],
  ["Egon", "Yes ", true],
  ["Fern", "N", false],
].map(([name, reply, comes]) => ({ name, reply, comes }));

const builds = times(24, (at) => ({ id: at, branch: ["main", "next"][between(0, 1)], passed: between(0, 2) > 0 }));
const asEvent = ({ id, branch, passed }) => ({
  run: id,
  ref: `refs/heads/${branch}`,
  verdict: passed ? "green" : "red",
});

const entries = times(40, (at) => ({
  time: `09:${twoDigits(at + 10)}:00`,
  level: ["I", "I", "W", "E"][between(0, 3)],
  part: ["billing", "search", "upload"][between(0, 2)],
}));
const errors = entries.filter(({ level }) => level === "E");
const MESSAGES = { I: "finished with no error", W: "slow reply, will retry on error", E: "gave up" };
const asLine = ({ time, level, part }) => `0302 ${time} ${level} <${part}> ${MESSAGES[level]}`;

const visits = times(45, () => ({
  address: `192.0.2.${[7, 21, 21, 140, 88][between(0, 4)]}`,
  status: [200, 200, 404][between(0, 2)],
}));
const asVisit = ({ address, status }, at) =>
  `2026-03-02T10:${twoDigits(at)}|${address}|GET /item/${400 + at}|${status}|${at % 6 ? 512 : 404}`;

const jobs = (enabled) => `jobs:
  - id: db-dump-nightly
    enabled: true
  - id: tmp-purge
    enabled: true
  - id: digest-mail-weekly
    enabled: ${enabled}
  - id: invoice-mail
    enabled: true
`;

export const files = {
  "invoices.csv": delimited([["Doc", "St.", "Bill-to Ctry", "Raised", "Gross"], ...invoices.map(asRow)]),
  "guests.csv": delimited([["Who", "RSVP"], ...guests.map(({ name, reply }) => [name, reply])]),
  "builds.jsonl": jsonLines(builds.map(asEvent)),
  "app.log": lines(entries.map(asLine)),
  "access.log": lines(visits.map(asVisit)),
  "jobs.yaml": jobs(true),
};

const TASKS = {
  "invoices-paid": {
    request: "how much do the paid invoices in invoices.csv come to?",
    expects: number(
      sum(
        invoices.filter(({ state }) => state === "PAID"),
        "amount",
      ),
    ),
    plan: [query(`SELECT sum(Gross) FROM t WHERE "St." = 'PAID'`, "invoices.csv")],
  },
  "invoices-cancelled": {
    request: "list the cancelled invoices in invoices.csv",
    expects: names(
      column(
        invoices.filter(({ state }) => state === "CXL"),
        "id",
      ),
      column(invoices, "id"),
    ),
    plan: [query(`SELECT Doc FROM t WHERE "St." = 'CXL'`, "invoices.csv")],
  },
  "invoices-germany": {
    request: "how many of the invoices in invoices.csv went to Germany?",
    expects: number(invoices.filter(({ country }) => country === "DEU").length),
    plan: [query(`SELECT count(*) FROM t WHERE "Bill-to Ctry" = 'DEU'`, "invoices.csv")],
  },
  "invoices-march": {
    request: "total of all the invoices dated March in invoices.csv, whatever their status",
    expects: number(
      sum(
        invoices.filter(({ month }) => month === 3),
        "amount",
      ),
    ),
    plan: [query("SELECT sum(Gross) FROM t WHERE Raised LIKE '%/03/%'", "invoices.csv")],
  },
  "guests-coming": {
    request: "who's coming, according to guests.csv?",
    expects: names(
      column(
        guests.filter(({ comes }) => comes),
        "name",
      ),
      column(guests, "name"),
    ),
    plan: [query("SELECT Who FROM t WHERE RSVP ILIKE 'y%'", "guests.csv")],
  },
  "builds-failed": {
    request: "how many builds of the main branch failed in builds.jsonl?",
    expects: number(builds.filter(({ branch, passed }) => branch === "main" && !passed).length),
    plan: [query("SELECT count(*) FROM t WHERE ref = 'refs/heads/main' AND verdict = 'red'", "builds.jsonl")],
  },
  "log-errors": {
    request: "count the errors in app.log per component",
    expects: numberForEach(per(errors, "part", (own) => own.length)),
    plan: [script(`awk '$3 == "E" { print $4 }' app.log | sort | uniq -c`)],
  },
  "log-warnings": {
    request: "copy the warning lines of app.log into warnings.log",
    expects: fileOfLines("warnings.log", entries.filter(({ level }) => level === "W").map(asLine)),
    plan: [script("grep ' W ' app.log > warnings.log", "script.change")],
  },
  "access-busiest": {
    request: "which single IP made the most requests in access.log?",
    expects: names([greatest(per(visits, "address", (own) => own.length))], distinct(visits, "address")),
    plan: [script("cut -d'|' -f2 access.log | sort | uniq -c | sort -rn | head -1")],
  },
  "access-not-found": {
    request: "how many requests in access.log got a not-found?",
    expects: number(visits.filter(({ status }) => status === 404).length),
    plan: [script("awk -F'|' '$4 == 404' access.log | wc -l")],
  },
  "jobs-newsletter": {
    request: "switch off the weekly newsletter in jobs.yaml",
    expects: fileOfText("jobs.yaml", jobs(false)),
    plan: [set("jobs.yaml", "jobs[2].enabled", false)],
  },
};

export const tasks = Object.fromEntries(Object.entries(TASKS).map(([id, task]) => [id, { ...task, needs: "values" }]));
