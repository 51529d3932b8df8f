import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { hasDuckDb, queries } from "./support.ts";

const SALES =
  "day,region,amount,zip\n2026-01-05,north,0.1,01234\n2026-02-06,north,0.2,99999\n2026-02-07,south,,00501\n";
const AGENT = { surface: "mcp", name: "bot", agent: true };
const sales = { sales: "sales.csv" };

async function withSales(options = {}) {
  const box = await queries(options);
  box.write("sales.csv", SALES);
  return box;
}

describe.skipIf(!hasDuckDb)("tables", () => {
  test("a file joins rows, and decimals add up exactly", async () => {
    const { query } = await withSales();
    const regions = [{ region: "north", head: { name: "Ann" } }];
    const sql =
      "SELECT head.name, sum(amount) AS total, median(amount) AS middle FROM sales JOIN regions USING (region) GROUP BY 1";
    expect(await query(sql, { ...sales, regions })).toEqual([{ name: "Ann", total: 0.3, middle: 0.15 }]);
  });

  test.each([
    ["SELECT count(*) AS n FROM sales WHERE day LIKE '2026-02%'", 2],
    ["SELECT count(*) AS n FROM sales WHERE month(day) = 2", 2],
    ["SELECT count(*) AS n FROM sales WHERE day > DATE '2026-02-06'", 1],
    ["WITH sales AS (FROM sales WHERE amount > 0.1), more AS (FROM sales) SELECT count(*) AS n FROM more;", 1],
    ["SELECT max(coalesce(amount, 0.625)) AS n FROM SALES -- a comment", 0.625],
    ["SELECT north AS n FROM (PIVOT (SELECT region FROM sales) ON region IN ('north') USING count(*))", 2],
    ["SELECT count(*) AS n FROM (DESCRIBE sales)", 4],
  ])("%s", async (sql, n) => {
    expect(await (await withSales()).query(sql, sales)).toEqual([{ n }]);
  });

  test("a lone file goes by any name, also in a request", async () => {
    const { query, behest } = await withSales();
    expect(await query("WITH a AS (FROM anything) SELECT count(*) AS n FROM a", "sales.csv")).toEqual([{ n: 3 }]);
    const { job } = await behest.ask('query sales.csv with "SELECT max(zip) AS zip FROM sales"', { yes: true });
    expect(job.output).toEqual([{ zip: "99999" }]);
  });

  test("a column that mixes types comes back as it was, and compares as text", async () => {
    const { query } = await queries();
    const t = [
      { x: 1.5, y: 2 },
      { x: "k.A.", y: "" },
    ];
    expect(await query("SELECT x, y FROM t", { t })).toEqual(t);
    expect(await query("SELECT count(*) FILTER (x = 'k.A.') AS n, sum(y) AS y FROM t", { t })).toEqual([
      { n: 1, y: 2 },
    ]);
  });

  test.each([
    [["$900", "$1,200", "$85"], "$1,200"],
    [["10/1/2026", "12/12/2025", "2/1/2026"], "10/1/2026"],
    [["2026-01-01T23:30:00-05:00", "2026-01-02T01:00:00Z"], "2026-01-01T23:30:00-05:00"],
  ])("%j are put in order only by one of the casts that the refusal gives", async (cells, greatest) => {
    const { behest, query } = await queries();
    const t = cells.map((x) => ({ x }));
    const { job } = await behest.run("data.query", { sql: "SELECT max(x) FROM t", tables: { t } });
    expect(job.error.message).toContain("two orders");
    const casts = [...job.error.suggestion.matchAll(/`(try_.*?)`/g)].map(([, cast]) => `arg_max(x, ${cast})`);
    expect(await query(`SELECT coalesce(${casts}) AS top FROM t`, { t })).toEqual([{ top: greatest }]);
  });

  test("ordinary text, times of one zone and converted columns are put in order", async () => {
    const { query } = await queries();
    const t = [
      { name: "b2", at: "2026-01-02T00:00Z", x: "10" },
      { name: "a1", at: "2026-01-01T00:00Z", x: "9" },
    ];
    for (const sql of [
      "FROM t ORDER BY 1",
      "FROM t ORDER BY t.at",
      "SELECT name, x::INT AS x FROM t ORDER BY 2",
      "SELECT name, x::INT AS x FROM t ORDER BY x",
      "SELECT arg_min(name, x::INT) AS name, arg_min(x, name) FROM t",
    ]) {
      expect((await query(sql, { t }))[0].name, sql).toBe("a1");
    }
  });

  test("a lone database gives all the tables that a query joins", async () => {
    const { query, cwd } = await queries();
    const database = new Sqlite(join(cwd, "shop.db"));
    database.exec("CREATE TABLE a AS SELECT 1 AS id, 'x' AS x; CREATE TABLE b AS SELECT 1 AS id, 'y' AS y").close();
    expect(await query("FROM a JOIN b USING (id)", "shop.db")).toEqual([{ id: 1, x: "x", y: "y" }]);
  });

  test("numbers among text are not put in order by a guess", async () => {
    const { query, write } = await queries();
    write("t.csv", "name,x\na,10\nb,9\nc,n/a\n");
    for (const sql of [
      "SELECT max(x) FROM t",
      "FROM t ORDER BY t.x",
      "FROM t WHERE x > '5'",
      "FROM t ORDER BY 2",
      "FROM t ORDER BY ALL",
      "FROM (SELECT x, name FROM t ORDER BY 1 LIMIT 1)",
      "SELECT x AS price FROM t ORDER BY price",
      "SELECT max(x) AS x FROM t",
      "SELECT arg_max(name, x) FROM t",
      "FROM t WHERE x BETWEEN '1' AND '5'",
    ]) {
      await expect(query(sql, "t.csv"), sql).rejects.toThrow("try_cast(x AS DOUBLE)");
    }
    const sql = "SELECT max(try_cast(x AS DOUBLE)) AS number, max(x::VARCHAR) AS text FROM t";
    expect(await query(sql, "t.csv")).toEqual([{ number: 10, text: "n/a" }]);
  });

  test("tables with no rows can be queried", async () => {
    const { query, write } = await withSales();
    write("none.csv", "region,amount\n");
    const sql = "SELECT count(*) AS n, sum(amount) AS total FROM t WHERE region = 'north' AND lower(region) LIKE 'n%'";
    for (const t of ["none.csv", []]) expect(await query(sql, { t })).toEqual([{ n: 0, total: null }]);
    const joined = "SELECT zip, head FROM sales LEFT JOIN t USING (region) ORDER BY zip LIMIT 1";
    expect(await query(joined, { ...sales, t: [] })).toEqual([{ zip: "00501", head: null }]);
  });

  test("a glob gives the rows of all its files, each read by itself", async () => {
    const { query, write } = await queries();
    write("in/a [1].csv", "item,Amount\nnut,1.5\n");
    write("in/b.csv.gz", gzipSync("amount;item;note\n2,25;bolt;new\n"));
    write("in/.hidden.csv", "amount\n100\n");
    write("in/old/c.csv", "amount\n1000\n");
    expect(await query("FROM t", { t: { path: "in/*.csv*", file_column: "file" } })).toEqual([
      { item: "nut", Amount: 1.5, file: "in/a [1].csv", note: null },
      { item: "bolt", Amount: 2.25, file: "in/b.csv.gz", note: "new" },
    ]);
    expect(await query("SELECT sum(amount) AS n FROM t", { t: "**/*.csv" })).toEqual([{ n: 1001.5 }]);
    expect(await query("SELECT item FROM t", { t: "in/a [1].csv" })).toEqual([{ item: "nut" }]);
    await expect(query("FROM t", { t: "*.tsv" })).rejects.toThrow("No file matches *.tsv");
  });

  test("Parquet files are read where they are", async () => {
    const { query, cwd } = await queries();
    const { DuckDBConnection } = await import("@duckdb/node-api");
    const connection = await DuckDBConnection.create();
    for (const name of ["p[1]", "p1"])
      await connection.run(`COPY (SELECT '${name}' AS name, DATE '2026-01-05' AS day) TO '${cwd}/${name}.parquet'`);
    connection.closeSync();
    expect(await query("FROM t", { t: "p[1].parquet" })).toEqual([{ name: "p[1]", day: "2026-01-05" }]);
    expect(await query("SELECT count(*) AS n FROM t", { t: "*.parquet" })).toEqual([{ n: 2 }]);
  });

  test("a workbook's sheet is found by name", async () => {
    const { query, call } = await queries();
    const value = [{ zip: "01234", amount: 1.5 }];
    await call("data.write", { path: "book.xlsx", value, sheet: "Sales" });
    for (const sql of ["FROM book", "FROM book.Sales"]) expect(await query(sql, { book: "book.xlsx" })).toEqual(value);
  });

  test("a SQLite file's tables are found by name", async () => {
    const { query, cwd } = await queries();
    const database = new Sqlite(join(cwd, "shop.db"));
    database.exec(`CREATE TABLE orders (id, price, data); CREATE TABLE notes (text);
      INSERT INTO orders VALUES (9007199254740993, 1.5, x'00ff')`);
    database.close();
    const orders = [{ id: 9007199254740993n, price: 1.5, data: "00ff" }];
    expect(await query("FROM orders", { orders: "shop.db" })).toEqual(orders);
    expect(await query("FROM t", { t: { path: "shop.db", table: "orders" } })).toEqual(orders);
    expect(
      await query("SELECT orders.* FROM shop.orders LEFT JOIN shop.notes ON text = 'a'", { shop: "shop.db" }),
    ).toEqual(orders);
    await expect(query("FROM shop", { shop: "shop.db" })).rejects.toThrow(/there are: orders, notes.*FROM shop.orders/);
  });
});

describe.skipIf(!hasDuckDb)("values", () => {
  test("come back whole", async () => {
    const cases = [
      ["42::BIGINT", 42],
      ["9007199254740993::BIGINT", 9007199254740993n],
      ["170141183460469231731687303715884105727::HUGEINT", 2n ** 127n - 1n],
      ["-1.50::DECIMAL(38,10)", -1.5],
      ["100.00", 100],
      ["12345678901234567890.00", 12345678901234567890n],
      ["0.12345678901234567890123", "0.12345678901234567890123"],
      ["0.1::FLOAT", 0.1],
      ["'nan'::DOUBLE", "NaN"],
      ["DATE '2026-01-05'", "2026-01-05"],
      ["TIMESTAMP '2026-01-05 10:00:00.123456'", "2026-01-05T10:00:00.123456"],
      ["TIMESTAMPTZ '2026-01-05 10:00:00+02'", "2026-01-05T08:00:00Z"],
      ["TIME '10:30'", "10:30:00"],
      ["INTERVAL 3 DAY", "3 days"],
      ["NULL", null],
      ["[[1, NULL], []]", [[1, null], []]],
      ["{a: 1.5, b: [DATE '2026-01-05']}", { a: 1.5, b: ["2026-01-05"] }],
      ["(1, 'a')", [1, "a"]],
      ["MAP {1: 'a'}", { 1: "a" }],
      [`'{"a": 12345678901234567890}'::JSON`, { a: 12345678901234567890n }],
      ["union_value(n := 2)", 2],
      ["2::VARIANT", 2],
    ];
    const [row] = await (await queries()).query(`SELECT ${cases.map(([sql], at) => `${sql} AS c${at}`)}`);
    expect(Object.values(row)).toEqual(cases.map(([, value]) => value));
  });

  test("repeated names are numbered, and columns keep their order", async () => {
    const { query, call } = await queries();
    const value = await query('SELECT 1 AS a, 2 AS a, 3 AS a_2, 4 AS "2026", 5 AS __proto__');
    expect(await call("data.format", { value, format: "csv" })).toBe("a,a_3,a_2,2026,__proto__\n1,2,3,4,5\n");
  });

  test("params are values, and never SQL", async () => {
    const { query } = await withSales();
    const count = async (where, params) =>
      (await query(`SELECT count(*) AS n FROM sales WHERE ${where}`, sales, params))[0].n;
    expect(await count("region = $name", { name: "x' OR '1' = '1" })).toBe(0);
    expect(await count("region = ? AND amount = ?", ["north", 0.1])).toBe(1);
    expect(await count("amount IN $some", { some: [1, 0.2] })).toBe(1);
    expect(
      await count("day::DATE > $day AND $big > 9007199254740992", { day: "2026-01-31", big: 9007199254740993n }),
    ).toBe(2);
    expect(await count("$name IS NULL OR region = $name", { name: null })).toBe(3);
    await expect(count("region = $regoin", { region: "a" })).rejects.toThrow("did you mean `region`?");
    await expect(count("region = '$region'", { region: "a" })).rejects.toThrow("does not use $region");
  });
});

describe.skipIf(!hasDuckDb)("faults", () => {
  test.each([
    ["SELECT amont FROM sales", /no column `amont`: did you mean `amount`\?.*sales has day/],
    ["SELECT s.amont FROM sales s", /no column `amont`: did you mean `amount`\?/],
    ["FROM sale", /no table `sale`.*did you mean `sales`\?/],
    ["SELECT sum(region) FROM sales", /sum\(VARCHAR\).*try_cast/],
    ["SELECT 1\nFORM sales x y", /cannot be read, in line 2/],
    ["SELECT region::INT FROM sales", /query failed.*'north'/],
    [
      "SELECT CASE WHEN i = 400000 THEN error('late') END, repeat('x', 100) FROM range(500000) t(i)",
      /query failed: late/,
    ],
    [" ", /has 0/],
  ])("%s", async (sql, message) => {
    await expect((await withSales()).query(sql, sales)).rejects.toThrow(message);
  });

  test("a table's misspelt setting is named", async () => {
    const { query } = await withSales();
    await expect(query("FROM t", { t: { path: "sales.csv", seperator: ";" } })).rejects.toThrow(/tables\.t.*seperator/);
  });

  test("an expression in `sql` is a check fault", async () => {
    const { cli, write } = await queries();
    write("plan.yaml", { steps: [{ id: "q", use: "data.query", with: { sql: "SELECT ${{ 1 }}" } }] });
    const { exitCode, stdout } = await cli("execute", "plan.yaml", "--yes");
    expect([exitCode, stdout]).toEqual([82, expect.stringContaining("params")]);
  });
});

describe.skipIf(!hasDuckDb)("limits", () => {
  test("a query reads only its tables, and writes nothing", async () => {
    const { query, write, cwd, read } = await withSales();
    const other = write("other.csv", "a\nprivate\n");
    for (const sql of [
      `FROM read_csv('${other}')`,
      `SELECT (SELECT content FROM system.main.READ_TEXT('${other}'))`,
      `FROM '${other}'`,
      `WITH "${other}" AS (FROM "${other}") FROM "${other}"`,
      `FROM glob('${cwd}/*')`,
      `FROM query('FROM sales')`,
      `ATTACH '${cwd}/new.db'`,
      `COPY sales TO '${cwd}/sales.csv'`,
      `FROM enable_logging(storage = 'file', storage_path = '${cwd}/sales.csv')`,
      "INSTALL httpfs",
      "SET enable_external_access = true",
      "SELECT getenv('HOME')",
      "SELECT 1; SELECT 2",
      "EXPLAIN ANALYZE SELECT 1",
    ]) {
      await expect(query(sql, sales), sql).rejects.toThrow();
    }
    expect([readdirSync(cwd), read("sales.csv")]).toEqual([["other.csv", "sales.csv"], SALES]);
  });

  test("an agent's tables stay within its folder, and away from credential files", async () => {
    const { query, attempt, root, cwd, write } = await withSales({ actor: AGENT });
    write("../outside.csv", "amount\n5\n");
    write("credentials.json", '[{ "token": "s3cr3t-value-1234" }]');
    symlinkSync(join(root, "outside.csv"), join(cwd, "link.csv"));
    for (const t of ["../outside.csv", "link.csv", "../*.csv", { path: "link.csv" }]) {
      await expect(query("FROM t", { t })).rejects.toThrow("outside the allowed folders");
    }
    expect(await query("FROM t", { t: [{ path: "../outside.csv" }] })).toHaveLength(1);
    await expect(query("FROM t", { t: "credentials.json" })).rejects.toThrow("credential file");
    expect(await attempt("data.query", { sql: "SELECT count(*) AS n FROM t", tables: { t: "*" } })).toEqual({
      rows: [{ n: 3 }],
      notices: [
        "Passed over credential files: credentials.json.",
        "Passed over files that the policy closes: link.csv.",
      ],
    });
  });

  test.each(["'KEY'", "'KEY'::BLOB", "['a', 'KEY']", "{ part: 'the KEY'::BLOB }"])(
    "an agent cannot respell a secret that a Parquet file holds as %s",
    async (cell) => {
      const secret = "sk-live-0123456789abcdef";
      const { query, cwd } = await queries({ actor: AGENT }, { SHOP_API_KEY: secret });
      const connection = await (await import("@duckdb/node-api")).DuckDBConnection.create();
      const rows = `SELECT DATE '2026-01-05' AS day, CASE WHEN range = 4000 THEN ${cell} END AS note FROM range(5000)`;
      await connection.run(`COPY (${rows.replace("KEY", secret)}) TO '${cwd}/t.parquet'`);
      connection.closeSync();
      const sql = "SELECT reverse(note::VARCHAR) AS note, month(day) AS month FROM t WHERE note IS NOT NULL";
      const [{ note, month }] = await query(sql, "t.parquet");
      expect([[...note].reverse().join(""), month]).toEqual([expect.stringContaining("SHOP_API_KEY"), 1]);
    },
  );

  test("an agent gets a mark for each password in a workbook or a database, and a person gets the password", async () => {
    const person = await queries();
    await person.call("data.write", { path: "users.xlsx", value: [{ name: "Ann", password: "hunter2-77x" }] });
    new Sqlite(join(person.cwd, "users.db"))
      .exec("CREATE TABLE t AS SELECT 'Ann' name, 'hunter2-77x' password")
      .close();
    const agent = await person.open({ actor: AGENT });
    for (const [id, args] of [
      ["data.read", { path: "users.xlsx" }],
      ["data.query", { sql: "FROM t", tables: "users.xlsx" }],
      ["data.query", { sql: "FROM t", tables: "users.db" }],
    ]) {
      expect((await agent.run(id, args)).job.output).toEqual([{ name: "Ann", password: "‹secret password›" }]);
      expect(await person.call(id, args)).toEqual([{ name: "Ann", password: "hunter2-77x" }]);
    }
  });

  test("a table that is named after a list in its object is refused, with a way to that list", async () => {
    const { query, write } = await queries();
    write("page.json", '{ "count": 2, "items": [{ "id": 1 }, { "id": 2 }] }');
    await expect(query("SELECT count(*) FROM items", "page.json")).rejects.toThrow("as one row, or its list");
    const list = '(SELECT unnest("items", recursive := true) FROM doc)';
    expect(await query(`SELECT sum(id) AS total FROM ${list}`, "page.json")).toEqual([{ total: 3 }]);
  });

  test.each([0, 9e6])(
    "so is a bare count of an object that has its rows under a key, with %i more bytes",
    async (size) => {
      const { query, write } = await queries();
      write("page.json", JSON.stringify({ note: "x".repeat(size), result: { items: [{ id: 1 }, { id: 2 }] } }));
      await expect(query("SELECT count(*) FROM t", "page.json")).rejects.toThrow("or its list `result.items`");
      const list = '(SELECT unnest("result"."items", recursive := true) FROM doc)';
      expect(await query(`SELECT count(*) AS n FROM ${list}`, "page.json")).toEqual([{ n: 2 }]);
    },
  );

  test.each(["count(1)", "sum(1)", "count(DISTINCT id)", "max(id)"])("so is %s of such an object", async (summary) => {
    const { query, write } = await queries();
    write("page.json", JSON.stringify({ id: 7, total: 2, results: [{ id: 1 }, { id: 2 }] }));
    await expect(query(`SELECT ${summary} FROM t`, "page.json")).rejects.toThrow("or its list `results`");
    expect(await query("SELECT max(total) AS n FROM t", "page.json")).toEqual([{ n: 2 }]);
  });

  test("a page with no rows does not count as one row, but a record with an empty list does", async () => {
    const { query, write } = await queries();
    write("page.json", '{"users":[],"total":0}');
    write("record.json", '{"name":"Ann","tags":[]}');
    await expect(query("SELECT count(*) FROM t", "page.json")).rejects.toThrow("or its list `users`");
    const list = '(SELECT unnest("users", recursive := true) FROM doc)';
    expect(await query(`SELECT count(*) AS n FROM ${list}`, "page.json")).toEqual([{ n: 0 }]);
    expect(await query("SELECT count(*) AS n FROM t", "record.json")).toEqual([{ n: 1 }]);
  });

  test("an agent cannot respell a secret that is in a table", async () => {
    const secret = "sk-live-0123456789abcdef";
    const { query, write } = await queries({ actor: AGENT }, { SHOP_API_KEY: secret });
    write("small.csv", `id,note\n1,${secret}\n`);
    write("large.csv", `id,note\n${"2,some ordinary words\n".repeat(60_000)}1,${secret}\n`);
    for (const t of ["small.csv", "large.csv"]) {
      const [{ note }] = await query("SELECT reverse(note) AS note FROM t WHERE id = 1", { t });
      expect([...note].reverse().join("")).toContain("SHOP_API_KEY");
    }
  });

  test("without DuckDB, the step says how to get it", async () => {
    const { cli, write } = await withSales();
    const hide = write(
      "hide.cjs",
      `const Module = require("node:module");
      const resolve = Module._resolveFilename;
      Module._resolveFilename = (id, ...rest) => resolve(id.replace("@duckdb/", "@missing/"), ...rest);`,
    );
    const env = { NODE_OPTIONS: `--require ${hide}` };
    expect((await cli("data", "read", "sales.csv", { env })).data).toHaveLength(3);
    expect((await cli("data", "query", "--sql", "SELECT 1", { env })).error.suggestion).toContain("npm install");
  });

  test("a query that takes too long is stopped, and leaves nothing in the home", async () => {
    const { behest, write, home } = await queries();
    mkdirSync(join(home, "queries", "99999999-left"), { recursive: true });
    const sql = "SELECT sum(hash(i)) FROM range(1000000000000) t(i)";
    write("plan.yaml", { steps: [{ id: "q", use: "data.query", timeout: "300ms", with: { sql } }] });
    const { job } = await behest.execute("plan.yaml", { yes: true });
    expect(job.steps[0].error.message).toMatch(/timed out|within/i);
    await expect.poll(() => readdirSync(join(home, "queries"))).toEqual([]);
  });

  test("a large result goes to data.write, and to another query, as a blob", async () => {
    const { behest, write, read } = await queries();
    const rows = "${{ steps.all.output }}";
    write("plan.yaml", {
      steps: [
        { id: "all", use: "data.query", with: { sql: "SELECT i, 'é' || i AS name FROM range(70000) t(i)" } },
        { id: "save", use: "data.write", with: { path: "out.csv", value: rows } },
        { id: "again", use: "data.query", with: { sql: "SELECT count(*) AS n FROM t", tables: { t: rows } } },
      ],
    });
    const { job } = await behest.execute("plan.yaml", { yes: true });
    expect(job.steps[2].output).toEqual([{ n: 70000 }]);
    expect(read("out.csv")).toBe(`i,name\n${Array.from({ length: 70000 }, (_, i) => `${i},é${i}\n`).join("")}`);
  });
});
