// `data.query`: SQL over files and rows, by DuckDB. Start here. statement.ts parses the query and refuses all but a
// SELECT, tables.ts opens the tables that it names, bind.ts checks it against their columns, and result.ts runs it.

import { seesOnlyMarks } from "../../drivers/agent-view.ts";
import type { BuiltinCall } from "../builtin.ts";
import { withDuckDb } from "./packages.ts";
import { withScratch } from "./scratch.ts";
import { openTables } from "./tables.ts";
import { originalNames } from "./views.ts";

export async function run(call: BuiltinCall<"query.run">) {
  const { sql, tables: given = {}, params } = call.args;
  const { Database, parseStatement, bindQuery, bindParams, collectRows, maskParquet } = await withDuckDb(
    () => import("./engine.ts"),
  );
  return withScratch(call.session.home, async (scratch) => {
    const database = await Database.open(scratch, call.signal);
    try {
      const statement = await parseStatement(database, sql);
      const tables = await openTables({ ...call, scratch }, given, statement);
      if (seesOnlyMarks(call.session.actor)) await maskParquet({ ...call, scratch }, database, tables);
      const query = await bindQuery(database, statement, tables);
      bindParams(query, params);
      return await database.withEnoughMemory(() => collectRows(call, query, originalNames(statement, tables)));
    } catch (error) {
      call.signal.throwIfAborted();
      throw database.explain(error);
    } finally {
      database.close();
    }
  });
}
