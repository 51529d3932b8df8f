import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { missing, withManifest } from "./support.ts";

const database = "shop.db";

async function shop() {
  const box = await withManifest("sqlite3");
  const sql =
    "CREATE TABLE \"it's\" (id INTEGER PRIMARY KEY, name TEXT NOT NULL); INSERT INTO \"it's\" VALUES (1, 'a'), (9007199254740993, 'b')";
  expect(await box.call("execute", { database, sql })).toEqual({ changes: 2 });
  return box;
}

describe.skipIf(missing("sqlite3"))("the sqlite3 manifest", () => {
  test("gives rows, tables and columns", async () => {
    const { call } = await shop();
    const query = (sql) => call("query", { database, sql });
    expect(await query(`SELECT id FROM "it's" ORDER BY id DESC;\n`)).toEqual([{ id: 9007199254740993n }, { id: 1 }]);
    expect(await query("-- none\nWITH t AS (SELECT 1) SELECT * FROM t WHERE 0 -- at all")).toEqual([]);
    expect(await call("tables", { database })).toMatchObject([{ name: "it's", type: "table" }]);
    await expect(call("columns", { database, table: "missing" })).rejects.toThrow("no table missing");
    expect(await call("columns", { database, table: "it's" })).toMatchObject([
      { name: "id", primary_key: true },
      { name: "name", type: "TEXT", nullable: false },
    ]);
  });

  test("a query cannot write, run a dot-command or reach another file", async () => {
    const { call, cwd, write } = await shop();
    write("other.txt", "private");
    const before = readFileSync(join(cwd, database));
    for (const sql of [
      `DELETE FROM "it's"`,
      `SELECT 1); DELETE FROM "it's"; SELECT (1`,
      ".shell touch made",
      "SELECT 1\n.shell touch made\n",
      "VACUUM INTO 'made'",
      "ATTACH 'made' AS made",
      "SELECT writefile('made', 'x')",
      "SELECT readfile('other.txt')",
      "SELECT data FROM FsDir('other.txt')",
      "SELECT edit('x', 'touch made')",
      "SELECT load_extension('made')",
    ])
      await expect(call("query", { database, sql }), sql).rejects.toThrow();
    await expect(call("query", { database: "made", sql: "SELECT 1" })).rejects.toThrow();
    expect(readdirSync(cwd).sort()).toEqual(["other.txt", database]);
    expect(readFileSync(join(cwd, database))).toEqual(before);
  });

  test.each([
    ["-- Tidy up.\npragma foreign_keys = ON; DELETE FROM owners", 0],
    ["PRAGMA foreign_keys = OFF; DELETE FROM owners; PRAGMA foreign_keys = ON;", 1],
  ])("%j cascades as it does in sqlite3", async (sql, left) => {
    const { call } = await shop();
    const tables = `CREATE TABLE owners (id INTEGER PRIMARY KEY); CREATE TABLE pets (owner REFERENCES owners ON DELETE CASCADE);
      INSERT INTO owners VALUES (1); INSERT INTO pets VALUES (1)`;
    await call("execute", { database, sql: tables });
    await call("execute", { database, sql });
    expect(await call("query", { database, sql: "SELECT * FROM pets" })).toHaveLength(left);
  });

  test("a failed statement undoes those before it", async () => {
    const { call } = await shop();
    await expect(call("execute", { database, sql: `DELETE FROM "it's"; SELECT nothing` })).rejects.toThrow();
    expect(await call("query", { database, sql: `SELECT count(*) AS n FROM "it's"` })).toEqual([{ n: 2 }]);
  });
});
