namespace: sqlite3
description: SQLite database files
requires: { program: sqlite3, install: "https://sqlite.org/download.html (3.40.1 or later)" }
passthrough: [sqlite3]

# -safe switches off ATTACH, extensions and the functions that write files, and -init skips ~/.sqliterc.
# The SQL argument always starts with our own words, as the shell takes one that starts with a dot for a command.
capabilities:
  query:
    description: Run one SELECT on a database, which is opened read-only, and give its rows
    effect: read
    examples: ["query {database} with {sql}", "run the query {sql} on {database}"]
    inputs:
      database: &database { type: string, format: path, not: { pattern: "^file:" } }
      sql:
        type: string
        description: One SELECT or WITH statement. Write char(59) for a semicolon in a text.
        pattern: '^[^;]*(;\s*)?$'
        # These tables read files other than the database, and -safe lets them.
        not: { pattern: "[Ff][Ss][Dd][Ii][Rr]|[Zz][Ii][Pp][Ff][Ii][Ll][Ee]" }
    output: { type: array, items: { type: object } }
    exec:
      argv:
        [
          sqlite3,
          -safe,
          -readonly,
          -init,
          /dev/null,
          -json,
          "${{ inputs.database }}",
          "SELECT * FROM (\n${{ inputs.sql.split(';')[0] }}\n)",
        ]
      parse: json
    select: &rows ${{ result ?? [] }}

  tables:
    description: List the tables and views of a database
    effect: read
    examples: ["list the tables in {database}", "which tables does {database} have"]
    inputs: { database: *database }
    output:
      type: array
      items:
        {
          type: object,
          properties: { name: { type: string }, type: { type: string, enum: [table, view] }, sql: { type: string } },
        }
    exec:
      argv:
        [
          sqlite3,
          -safe,
          -readonly,
          -init,
          /dev/null,
          -json,
          "${{ inputs.database }}",
          "SELECT name, type, sql FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name",
        ]
      parse: json
    select: *rows

  columns:
    description: List the columns of a table, with their types
    effect: read
    examples: ["list the columns of {table} in {database}", "describe the table {table} in {database}"]
    inputs: { database: *database, table: { type: string } }
    output:
      type: array
      items:
        type: object
        properties:
          {
            name: { type: string },
            type: { type: string },
            nullable: { type: boolean },
            primary_key: { type: boolean },
          }
    exec:
      argv:
        - sqlite3
        - -safe
        - -readonly
        - -init
        - /dev/null
        - -json
        - ${{ inputs.database }}
        - SELECT * FROM pragma_table_info('${{ inputs.table.replaceAll("'", "''") }}')
      parse: json
    select: "${{ (result ?? fail('There is no table ' + inputs.table)).map(c => ({ name: c.name, type: c.type, nullable: c.notnull == 0, primary_key: c.pk > 0 })) }}"

  execute:
    description: Run SQL that changes a database, all of it or none; the file is created if it is missing
    effect: destructive
    examples: ["execute {sql} on {database}"]
    inputs:
      database: *database
      sql:
        {
          type: string,
          description: "One or more statements, with no BEGIN or COMMIT. PRAGMA foreign_keys must be the first",
        }
    output:
      { type: object, properties: { changes: { type: integer, description: "Rows inserted, updated or deleted" } } }
    exec:
      argv: [
          sqlite3,
          -safe,
          -bail,
          -init,
          /dev/null,
          "${{ inputs.database }}",
          # SQLite ignores this pragma inside a transaction, so one that opens the SQL is also run before BEGIN.
          ";${{ inputs.sql.match(/^(?:\\s|--.*)*(pragma\\s+foreign_keys\\s*[=(][\\s\\w'\")]+;)/i)?.[1] ?? '' }}\nBEGIN;\n${{ inputs.sql }}\n;",
          "COMMIT; SELECT total_changes();",
        ]
      parse: lines
    select: "${{ ({ changes: Number(result.last()) }) }}"
