// Tasks over files that are not plain text: a SQLite database, a workbook of several sheets, and gzip files.
import { gzipSync } from "node:zlib";
import { fileWith, names, number, numberForEach } from "./expectations.ts";
import { delimited, jsonLines, seededNumbers, sqlite, times, workbook } from "./files.ts";
import { column, greatest, per, query, save, sum } from "./reference.ts";

const between = seededNumbers(31);

const MEMBERS = ["Asha Rao", "Ben Cole", "Cora Lind", "Dev Patel", "Elin Moe"];
const BOOKS = ["Emma", "Dracula", "Ulysses", "Walden", "Ivanhoe", "Persuasion", "Kidnapped"];
const loans = times(33, (at) => ({
  member: MEMBERS[between(0, 4)],
  book: BOOKS[[0, 1, 3, 4, 6][between(0, 4)]],
  returned: at % 4 === 1 ? null : `2026-02-${between(10, 28)}`,
}));
const asRow = ({ member, book, returned }) => [MEMBERS.indexOf(member), BOOKS.indexOf(book), "2026-02-01", returned];

const PLANNED = { Design: 5200, Support: 3100, Research: 9400, Legal: 2750 };
const TEAMS = Object.keys(PLANNED);
const payments = times(16, (at) => ({ team: TEAMS[at % 4], amount: between(40_000, 190_000) / 100 }));
const spent = per(payments, "team", (own) => sum(own, "amount"));

const readings = times(48, (at) => ({
  station: ["Harbour", "Airfield", "Summit"][at % 3],
  celsius: between(-90, 310) / 10,
  humidity: between(35, 99),
}));
const downloads = times(40, () => ({
  file: ["atlas", "manual", "poster"][between(0, 2)],
  bytes: between(900, 90_000),
}));

export const files = {
  "library.db": sqlite({
    "tbl_patron (pk INTEGER PRIMARY KEY, disp_nm TEXT)": [...MEMBERS.entries()],
    "tbl_holding (pk INTEGER PRIMARY KEY, ttl TEXT)": [...BOOKS.entries()],
    "tbl_circ (patron_fk INTEGER, holding_fk INTEGER, out_on TEXT, back_on TEXT)": loans.map(asRow),
  }),
  "budget.xlsx": workbook({
    "Read me": [["Kept by the finance office"], ["All figures are in pounds"]],
    "FY26 Plan": [["Approved in January"], [], ["Cost Ctr", "Allocation"], ...Object.entries(PLANNED)],
    "FY26 Actuals": [
      ["Voucher", "Charged To", "Net GBP"],
      ...payments.map(({ team, amount }, at) => [`V${at}`, team, amount]),
    ],
  }),
  "weather.csv.gz": gzipSync(delimited([["stn", "t_degC", "rh_pct"], ...readings.map(Object.values)], ";")),
  "downloads.jsonl.gz": gzipSync(
    jsonLines(downloads.map(({ file, bytes }) => ({ asset: { slug: file }, xfer: { octets: bytes } }))),
  ),
};

const LIBRARY = { db: "library.db" };
const BUDGET = { book: "budget.xlsx" };
const LOANS = "db.tbl_circ JOIN db.tbl_patron ON patron_fk = pk";
const PLAN_AND_ACTUALS = 'book."FY26 Plan" JOIN book."FY26 Actuals" ON "Cost Ctr" = "Charged To"';
const loansPerMember = per(loans, "member", (own) => own.length);

export const tasks = {
  "library-out": {
    request: "how many loans in library.db haven't been returned yet?",
    expects: number(loans.filter(({ returned }) => !returned).length),
    plan: [query("SELECT count(*) FROM db.tbl_circ WHERE back_on IS NULL", LIBRARY)],
  },
  "library-keenest": {
    request: "what's the name of the member who has borrowed the most, in library.db?",
    expects: names([greatest(loansPerMember)], MEMBERS),
    plan: [query(`SELECT disp_nm FROM ${LOANS} GROUP BY 1 ORDER BY count(*) DESC LIMIT 1`, LIBRARY)],
  },
  "library-unread": {
    request: "titles of the books in library.db that nobody has ever taken out",
    expects: names(
      BOOKS.filter((book) => !column(loans, "book").includes(book)),
      BOOKS,
    ),
    plan: [query("SELECT ttl FROM db.tbl_holding WHERE pk NOT IN (SELECT holding_fk FROM db.tbl_circ)", LIBRARY)],
  },
  "library-export": {
    request: "export each member's name and number of loans from library.db to loans.csv",
    expects: fileWith("loans.csv", numberForEach(loansPerMember)),
    plan: [query(`SELECT disp_nm, count(*) AS loans FROM ${LOANS} GROUP BY 1`, LIBRARY), save("loans.csv")],
  },
  "budget-spent": {
    request: "how much have we really spent so far, according to budget.xlsx?",
    expects: number(sum(payments, "amount")),
    plan: [query('SELECT sum("Net GBP") FROM book."FY26 Actuals"', BUDGET)],
  },
  "budget-over": {
    request: "which teams have overspent in budget.xlsx? leave out the others",
    expects: names(
      TEAMS.filter((team) => spent[team] > PLANNED[team]),
      TEAMS,
    ),
    plan: [
      query(`SELECT "Cost Ctr" FROM ${PLAN_AND_ACTUALS} GROUP BY 1 HAVING sum("Net GBP") > max(Allocation)`, BUDGET),
    ],
  },
  "budget-left": {
    request: "how much of its budget does Research have left in budget.xlsx?",
    expects: number(PLANNED.Research - spent.Research),
    plan: [
      query(`SELECT max(Allocation) - sum("Net GBP") FROM ${PLAN_AND_ACTUALS} WHERE "Cost Ctr" = 'Research'`, BUDGET),
    ],
  },
  "weather-highest": {
    request: "highest temperature at each station in weather.csv.gz",
    expects: numberForEach(per(readings, "station", (own) => Math.max(...column(own, "celsius")))),
    plan: [query("SELECT stn, max(t_degC) FROM t GROUP BY 1", "weather.csv.gz")],
  },
  "weather-frost": {
    request: "how many readings in weather.csv.gz are below freezing?",
    expects: number(readings.filter(({ celsius }) => celsius < 0).length),
    plan: [query("SELECT count(*) FROM t WHERE t_degC < 0", "weather.csv.gz")],
  },
  "downloads-bytes": {
    request: "total bytes served for each file in downloads.jsonl.gz",
    expects: numberForEach(per(downloads, "file", (own) => sum(own, "bytes"))),
    plan: [query("SELECT asset.slug, sum(xfer.octets) FROM t GROUP BY 1", "downloads.jsonl.gz")],
  },
};
