namespace: data
capabilities:
  query:
    description: Run a SQL query to join, group and aggregate CSV, JSON, Parquet, Excel or SQLite files of any size, or rows
    effect: read
    examples:
      - query {tables} with {sql}
      - run the query {sql} on {tables}
      - run the sql {sql} on {tables}
      - { say: "show the column types of {tables}", with: { sql: "SELECT column_name, column_type FROM (DESCRIBE t)" } }
      - { say: "show statistics for each column of {tables}", with: { sql: SUMMARIZE t } }
    inputs:
      sql:
        type: string
        literal: true
        description: One SELECT in DuckDB's dialect. Values go in params, as $name
      tables:
        type: [string, object]
        format: path
        optional: true
        description: 'By name: a file, a glob or rows, as in { "sales": "sales.csv" }. A lone file goes by any name'
        additionalProperties:
          type: [string, array, object]
          # Set apart, so that a field called `path` in a list of rows is not taken for a file.
          allOf: [{ format: path }]
          additionalProperties: false
          required: [path]
          properties:
            path: { type: string, format: path }
            format: { type: string }
            table: { type: string, description: Of a SQLite file }
            sheet: { type: string }
            element: { type: string }
            file_column: { type: string, description: Adds a column with each row's file }
            separator: { type: string, minLength: 1, maxLength: 1 }
            decimal: { type: string, enum: [".", ","] }
            header_row: { type: integer, minimum: 0 }
            skip_rows: { type: array, items: { type: integer } }
            keep_rows: { type: array, items: { type: integer } }
      params:
        type: [object, array]
        optional: true
        description: Values for $name, or a list for ?
    output: { type: array, items: { type: object } }
    builtin: query.run
