// The arithmetic behind the expected results. It works on the records from which the files were written, so no reader
// of files and no query engine has a part in them. The steps at the end make up each task's known right plan.

export const column = (records, field) => records.map((record) => record[field]);
export const sum = (records, field) => column(records, field).reduce((total, value) => total + value, 0);
export const mean = (records, field) => sum(records, field) / records.length;
export const distinct = (records, field) => [...new Set(column(records, field))];

/** For each value of a field, what `measure` makes of the records that have it. */
export function per(records, field, measure) {
  const having = (value) => records.filter((record) => record[field] === value);
  return Object.fromEntries(distinct(records, field).map((value) => [value, measure(having(value))]));
}

/** The key with the greatest number. A tie would make two answers right, so it is a fault in the task. */
export function greatest(numbers) {
  const [[key, most], [, next]] = Object.entries(numbers).sort(([, a], [, b]) => b - a);
  if (most === next) throw new Error(`${key} is level with another.`);
  return key;
}

export const query = (sql, tables) => ({ id: "rows", use: "data.query", with: { sql, tables } });
export const save = (path, value = "${{ steps.rows.output }}") => ({
  id: "save",
  use: "data.write",
  with: { path, value },
});
export const set = (path, key, value) => ({ id: "set", use: "data.set", with: { path, key, value } });
export const script = (text, use = "script.read") => ({ id: "script", use, with: { script: text } });
