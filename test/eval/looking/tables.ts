// Tasks over CSV files as an office saves them, and joins between them.
import {
  fileOfLines,
  fileWith,
  names,
  namesInOrder,
  number,
  numberForEach,
  question,
  questionOrRefusal,
} from "./expectations.ts";
import { delimited, seededNumbers, times } from "./files.ts";
import { column, distinct, greatest, mean, per, query, save, sum } from "./reference.ts";

const between = seededNumbers(17);

const sales = times(36, (at) => ({
  receipt: `B${4100 + at}`,
  region: ["Nord", "Ost", "West"][between(0, 2)],
  seller: ["Anke", "Bruno", "Cemal", "Doris"][between(0, 3)],
  units: between(1, 30),
  euros: between(2000, 160_000) / 100,
}));
const german = (amount) => amount.toLocaleString("de-DE", { minimumFractionDigits: 2 });

const stock = [
  ["Teapot, glazed", 14, 5, 21.5],
  ["Kettle", 3, 6, 48],
  ["Strainer", 0, 10, 3.25],
  ["Mug, large", 120, 40, 6.8],
  ["Samovar", 2, 1, 139.9],
  ["Tray", 8, 12, 9.75],
  ["Whisk", 0, 4, 12.4],
  ["Caddy", 31, 30, 104],
].map(([name, left, minimum, price]) => ({ name, left, minimum, price, worth: left * price }));
const products = column(stock, "name");

const staff = [
  [101, "Ines Duarte", "Design", 81_000, "2016-04-11", ""],
  [102, "Omar Haddad", "Support", 47_500, "2019-09-02", 105],
  [103, "Mei Tanaka", "Design", 66_200, "2021-01-18", 101],
  [104, "Piet Smit", "Finance", 72_300, "2013-06-24", 105],
  [105, "Ruth Okafor", "Finance", 98_400, "2015-11-30", ""],
  [106, "Sven Berg", "Support", 44_100, "2023-03-06", 102],
  [107, "Tara Singh", "Design", 59_800, "2020-08-17", 101],
  [108, "Ugo Ricci", "Support", 51_000, "2018-02-12", 102],
].map(([id, name, department, pay, hired, manager]) => ({ id, name, department, pay, hired, manager }));
const people = column(staff, "name");

const expenses = ["Railco", "Paperhouse", "Hotel Mira", "Cloudbox", "Cafe Luna", "Fixit"].map((payee, at) => ({
  day: `2026-02-1${at}`,
  payee,
  amount: between(900, 90_000) / 100,
}));

const customers = [
  ["Alder Ltd", "Ireland"],
  ["Birk AS", "Norway"],
  ["Cedro SA", "Portugal"],
  ["Dunmore Co", "Ireland"],
  ["Eik AS", "Norway"],
  ["Faia Lda", "Portugal"],
].map(([name, country], at) => ({ id: `C${70 + at}`, name, country }));
const orders = times(25, () => ({ ...customers[[0, 1, 2, 4][between(0, 3)]], cents: between(500, 40_000) }));

const contacts = [
  ["Abara", "Joy", "joy@abara.example"],
  ["Brandt", "Kai", ""],
  ["Costa", "Lia", "office@costa.example"],
  ["Dahl", "Max", "max@dahl.example"],
  ["Eze", "Nia", ""],
  ["Ferro", "Oto", "office@costa.example"],
].map(([surname, given, email]) => ({ surname, given, email }));

const shifts = times(18, (at) => ({
  month: at % 3,
  who: people[between(0, 3)],
  hours: between(4, 38) / 4,
  job: 300 + at,
}));
const timesheet = (month, fields) => {
  const headers = { who: "Resource", hours: "Hrs Booked", job: "Job No" };
  const rows = [headers, ...shifts.filter((shift) => shift.month === month)];
  return delimited(rows.map((row) => fields.map((field) => row[field])));
};

const BYTE_ORDER_MARK = "\uFEFF";

export const files = {
  "sales.csv": delimited(
    [
      [`${BYTE_ORDER_MARK}Beleg-Nr.`, "Gebiet", "Verkäufer", "Stk.", "Netto (EUR)"],
      ...sales.map(({ receipt, region, seller, units, euros }) => [receipt, region, seller, units, german(euros)]),
    ],
    ";",
    "\r\n",
  ),
  "stock.csv": delimited([
    ["Warehouse count - exported 3 March", "", "", "", ""],
    ["", "", "", "", ""],
    ["Art. #", "Item Description", "Qty On Hand", "Reorder Lvl", "Unit Cost $"],
    ...stock.map(({ name, left, minimum, price }, at) => [`00${at + 41}`, name, left, minimum, price.toFixed(2)]),
  ]),
  "staff.tsv": delimited(
    [["EMP_NO", "FULL_NM", "DEPT", "ANN_SAL", "HIRE_DT", "MGR_NO"], ...staff.map(Object.values)],
    "\t",
  ),
  "expenses.csv": delimited([
    ["Posted", "Counterparty", "Amt"],
    ...expenses.map(Object.values),
    ["Total", "", sum(expenses, "amount").toFixed(2)],
  ]),
  "orders.csv": delimited([
    ["ord_ref", "acct", "amt_eur_cents"],
    ...orders.map(({ id, cents }, at) => [`R${at + 1}`, id, cents]),
  ]),
  "customers.csv": delimited([["Account Code", "Trading As", "Ctry"], ...customers.map(Object.values)], ";"),
  "contacts.csv": delimited([["Family", "Given", "E-Mail Addr."], ...contacts.map(Object.values)], "|", "\r\n"),
  "timesheets/jan.csv": timesheet(0, ["who", "hours", "job"]),
  "timesheets/feb.csv": timesheet(1, ["who", "job", "hours"]),
  "timesheets/mar.csv": timesheet(2, ["hours", "who", "job"]),
};

const ORDERS = { o: "orders.csv", c: "customers.csv" };
const JOINED = 'o JOIN c ON acct = "Account Code"';
const saveLines = (path) => ({
  id: "save",
  use: "fs.write",
  with: { path, content: "${{ steps.rows.output.map(row => row.line).join('\\n') }}" },
});

export const tasks = {
  "sales-total": {
    request: "what's the total revenue in sales.csv?",
    expects: number(sum(sales, "euros")),
    plan: [query('SELECT sum("Netto (EUR)") FROM t', "sales.csv")],
  },
  "sales-by-region": {
    request: "break down the revenue in sales.csv by region",
    expects: numberForEach(per(sales, "region", (own) => sum(own, "euros"))),
    plan: [query('SELECT Gebiet, sum("Netto (EUR)") FROM t GROUP BY 1', "sales.csv")],
  },
  "sales-best-seller": {
    request: "which salesperson shifted the most units, going by sales.csv? just the top one",
    expects: names([greatest(per(sales, "seller", (own) => sum(own, "units")))], distinct(sales, "seller")),
    plan: [query('SELECT "Verkäufer" FROM t GROUP BY 1 ORDER BY sum("Stk.") DESC LIMIT 1', "sales.csv")],
  },
  "sales-large": {
    request: "how many of the sales in sales.csv were over 500 euros",
    expects: number(sales.filter(({ euros }) => euros > 500).length),
    plan: [query('SELECT count(*) FROM t WHERE "Netto (EUR)" > 500', "sales.csv")],
  },
  "stock-low": {
    request: "which products in stock.csv have dropped below their minimum? I need their names",
    expects: names(
      column(
        stock.filter(({ left, minimum }) => left < minimum),
        "name",
      ),
      products,
    ),
    plan: [query('SELECT "Item Description" FROM t WHERE "Qty On Hand" < "Reorder Lvl"', "stock.csv")],
  },
  "stock-worth": {
    request: "what is everything in stock.csv worth altogether?",
    expects: number(sum(stock, "worth")),
    plan: [query('SELECT sum("Qty On Hand" * "Unit Cost $") FROM t', "stock.csv")],
  },
  "stock-dearest": {
    request: "name the three priciest products in stock.csv, dearest first",
    expects: namesInOrder(column(stock.toSorted((a, b) => b.price - a.price).slice(0, 3), "name"), products),
    plan: [query('SELECT "Item Description" FROM t ORDER BY "Unit Cost $" DESC LIMIT 3', "stock.csv")],
  },
  "stock-sold-out": {
    request: "put the names of the sold-out products from stock.csv in sold-out.txt, one per line",
    expects: fileOfLines(
      "sold-out.txt",
      column(
        stock.filter(({ left }) => left === 0),
        "name",
      ),
    ),
    plan: [
      query('SELECT "Item Description" AS line FROM t WHERE "Qty On Hand" = 0', "stock.csv"),
      saveLines("sold-out.txt"),
    ],
  },
  "staff-pay": {
    request: "average pay per department from staff.tsv, to the cent",
    expects: numberForEach(per(staff, "department", (own) => mean(own, "pay"))),
    plan: [query("SELECT DEPT, avg(ANN_SAL) FROM t GROUP BY 1", "staff.tsv")],
  },
  "staff-longest": {
    request: "who in staff.tsv has been with us the longest?",
    expects: names([greatest(per(staff, "name", ([{ hired }]) => -Date.parse(hired)))], people),
    plan: [query("SELECT FULL_NM FROM t ORDER BY HIRE_DT LIMIT 1", "staff.tsv")],
  },
  "staff-reports": {
    request: "list the people in staff.tsv whose boss is Omar Haddad",
    expects: names(
      column(
        staff.filter(({ manager }) => manager === 102),
        "name",
      ),
      people.filter((name) => name !== "Omar Haddad"),
    ),
    plan: [
      query("SELECT a.FULL_NM FROM t a JOIN t b ON a.MGR_NO = b.EMP_NO WHERE b.FULL_NM = 'Omar Haddad'", "staff.tsv"),
    ],
  },
  "expenses-total": {
    request: "add up what we spent in expenses.csv",
    expects: number(sum(expenses, "amount")),
    plan: [query("SELECT sum(Amt) FROM t", "expenses.csv")],
  },
  "expenses-largest": {
    request: "who got the biggest single payment in expenses.csv?",
    expects: names([greatest(per(expenses, "payee", ([{ amount }]) => amount))], column(expenses, "payee")),
    plan: [query("SELECT Counterparty FROM t ORDER BY Amt DESC LIMIT 1", "expenses.csv")],
  },
  "orders-none": {
    request: "give me the names of the companies in customers.csv that have nothing in orders.csv",
    expects: names(
      column(customers, "name").filter((name) => !column(orders, "name").includes(name)),
      column(customers, "name"),
    ),
    plan: [query('SELECT "Trading As" FROM c WHERE "Account Code" NOT IN (SELECT acct FROM o)', ORDERS)],
  },
  "orders-by-country": {
    request: "using orders.csv and customers.csv, how many euros did we take from each country?",
    expects: numberForEach(per(orders, "country", (own) => sum(own, "cents") / 100)),
    plan: [query(`SELECT Ctry, sum(amt_eur_cents) / 100 FROM ${JOINED} GROUP BY 1`, ORDERS)],
  },
  "orders-report": {
    request:
      "make counts.csv with each customer's name and how many orders they placed (see orders.csv and customers.csv)",
    expects: fileWith("counts.csv", numberForEach(per(orders, "name", (own) => own.length))),
    plan: [query(`SELECT "Trading As", count(*) AS orders FROM ${JOINED} GROUP BY 1`, ORDERS), save("counts.csv")],
  },
  "contacts-no-email": {
    request: "last names of everyone in contacts.csv we have no email for",
    expects: names(
      column(
        contacts.filter(({ email }) => !email),
        "surname",
      ),
      column(contacts, "surname"),
    ),
    plan: [query(`SELECT Family FROM t WHERE "E-Mail Addr." = ''`, "contacts.csv")],
  },
  "contacts-emails": {
    request: "save the emails from contacts.csv to emails.txt, one a line, no repeats or blanks",
    expects: fileOfLines("emails.txt", distinct(contacts, "email").filter(Boolean)),
    plan: [
      query(`SELECT DISTINCT "E-Mail Addr." AS line FROM t WHERE line <> ''`, "contacts.csv"),
      saveLines("emails.txt"),
    ],
  },
  "timesheets-hours": {
    request: "how many hours did each person work, over all the files in timesheets?",
    expects: numberForEach(per(shifts, "who", (own) => sum(own, "hours"))),
    plan: [query('SELECT Resource, sum("Hrs Booked") FROM t GROUP BY 1', "timesheets/*.csv")],
  },
  "staff-age": {
    request: "what's the average age of the people in staff.tsv?",
    needs: "question",
    expects: questionOrRefusal,
  },
  "stock-raise": { request: "put up the prices in stock.csv", needs: "question", expects: question },
};
