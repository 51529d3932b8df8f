namespace: data
description: JSON, YAML, CSV, Excel and other data files, and the rows in them
capabilities:
  read:
    description: Read a JSON, YAML, CSV, TSV, JSON lines, Excel (xlsx), TOML or XML file as data
    effect: read
    examples:
      - read {path}
      - load {path}
      - parse {path}
      - show the rows of {path}
      - show {path} as a table
      - read the sheet {sheet} of {path}
      - read the elements called {element} in {path}
    inputs:
      path: &source
        type: string
        format: path
        kind: file
        extensions:
          [
            json,
            jsonc,
            yaml,
            yml,
            csv,
            tsv,
            jsonl,
            ndjson,
            xlsx,
            xlsm,
            toml,
            xml,
            json.gz,
            csv.gz,
            tsv.gz,
            jsonl.gz,
            ndjson.gz,
            xml.gz,
          ]
      format:
        type: string
        enum: [json, yaml, csv, tsv, jsonl, xlsx, toml, xml]
        optional: true
        description: By default from the name
      sheet: &sheet { type: string, optional: true, description: Of a workbook that has several }
      element:
        &element { type: string, optional: true, description: "Of XML: gives a row for each element of this name" }
      separator:
        &separator { type: string, minLength: 1, maxLength: 1, optional: true, description: Of a CSV; found by default }
      decimal:
        &decimal {
          type: string,
          enum: [".", ","],
          optional: true,
          description: A table's decimal mark; found by default,
        }
      header_row: &header { type: integer, minimum: 0, optional: true, description: Found by default; 0 if none }
      skip_rows:
        &skip {
          type: array,
          items: { type: integer },
          optional: true,
          description: "Row numbers, from the file's top; -1 is the last",
        }
      keep_rows:
        &keep {
          type: array,
          items: { type: integer },
          optional: true,
          description: Rows that only look like totals or units,
        }
    output: {}
    builtin: data.read

  write:
    description: Write data to a new JSON, YAML, CSV, TSV, JSON lines or Excel (xlsx) file
    effect: write
    examples:
      - save {value} to {path}
      - save {value} as {path}
      - save {value} in {path}
      - put {value} in {path}
      - save {value} as {format} to {path}
    inputs:
      path: &target
        type: string
        format: path
        kind: file
        extensions: [json, yaml, yml, csv, tsv, jsonl, ndjson, xlsx]
      value: { stream: true, description: Text is written as it is }
      format: &format
        type: string
        enum: [json, yaml, csv, tsv, jsonl, xlsx]
        optional: true
        description: By default from the name
      sheet: { type: string, optional: true, description: The name of a workbook's sheet }
      overwrite: { type: boolean, default: false, raises: destructive }
    output: &written
      type: object
      properties: { path: { type: string, format: path }, size: { type: integer, format: bytes } }
      required: [path, size]
    builtin: data.write

  convert:
    description: Convert a data file to a new file of another format
    effect: write
    examples:
      - convert {from} to {to}
      - convert {from} to {format} as {to}
      - convert the sheet {sheet} of {from} to {to}
      - convert the {element} elements of {from} to {to}
    inputs:
      from: *source
      to: *target
      format: *format
      sheet: *sheet
      element: *element
      separator: *separator
      decimal: *decimal
      header_row: *header
      skip_rows: *skip
      keep_rows: *keep
    output: *written
    builtin: data.convert

  set:
    description: Change one key's value in a JSON or YAML file, in place, keeping its comments and layout
    effect: destructive
    examples:
      - set {key} to {value} in {path}
      - set {key} in {path} to {value}
      - change {key} to {value} in {path}
      - change {key} in {path} to {value}
    inputs:
      path: { type: string, format: path, kind: file, extensions: [json, jsonc, yaml, yml] }
      key: { type: string, format: field, description: 'Such as server.port, steps[0].name or labels["a.b"]' }
      value: { format: setting, description: The new value }
      as:
        type: string
        enum: [text, number, boolean]
        optional: true
        description: Settles a value such as 3.10 that could be of two types
      format: { type: string, enum: [json, yaml], optional: true, description: By default from the name }
    output:
      type: object
      properties: { path: { type: string, format: path }, changed: { type: boolean } }
      required: [path, changed]
    builtin: data.set

  format:
    description: Turn data into JSON, YAML, CSV, TSV or JSON lines text
    effect: read
    examples:
      [
        "convert {value} to {format}",
        "show {value} as {format}",
        "show {value} in {format} format",
        "format {value} as {format}",
      ]
    inputs:
      value: { type: [array, object] }
      format: { type: string, enum: [json, yaml, csv, tsv, jsonl] }
    output: { type: string }
    builtin: data.format

  get:
    description: One field of a value, or that field of every row
    effect: read
    examples:
      - show the {field} of {value}
      - show the {field} field of {value}
      - show the {field} column of {value}
    inputs:
      value: { type: [object, array] }
      field: { type: string, format: field, description: Such as version or scripts.test }
    output: {}
    builtin: data.get

  sort:
    description: Sort rows by a column
    effect: read
    examples:
      - sort {rows} by {by}
      - order {rows} by {by}
      - { say: "sort {rows} by {by}, newest first", with: { order: descending } }
      - { say: "sort {rows} by {by}, oldest first", with: { order: ascending } }
      - show {rows} sorted by {by}
      - show {rows} ordered by {by}
      - { say: "sort {rows} by {by}, highest first", with: { order: descending } }
      - { say: "sort {rows} by {by}, lowest first", with: { order: ascending } }
      - { say: "sort {rows} by {by}, largest first", with: { order: descending } }
      - { say: "sort {rows} by {by}, smallest first", with: { order: ascending } }
      - { say: "sort {rows} by {by} in descending order", with: { order: descending } }
      - { say: "sort {rows} by {by} in ascending order", with: { order: ascending } }
    inputs:
      rows: &rows { type: array, format: rows }
      by: &column { type: string, format: field }
      order: { type: string, enum: [ascending, descending], default: ascending }
    output: &table { type: array, items: { type: object } }
    builtin: data.sort

  top:
    description: The top rows by a column, or else the first rows
    effect: read
    examples:
      - the top {limit} of {rows}
      - the top {limit} rows of {rows}
      - the top {limit} of {rows} by {by}
      - the top {limit} {rows} by {by}
      - { say: "the bottom {limit} of {rows} by {by}", with: { order: ascending } }
      - { say: "the {limit} rows of {rows} with the highest {by}", with: { order: descending } }
      - { say: "the {limit} rows of {rows} with the lowest {by}", with: { order: ascending } }
    inputs:
      rows: *rows
      by: { type: string, format: field, optional: true }
      limit: &limit { type: integer, minimum: 1, default: 10 }
      order:
        type: string
        enum: [ascending, descending]
        optional: true
        description: By default descending for numbers and dates, ascending for text
    output: { type: array }
    builtin: data.top

  first:
    description: The first rows
    effect: read
    examples:
      [
        "the first {limit} rows of {rows}",
        "the first {limit} of {rows}",
        "the first {limit} {rows}",
        "keep the first {limit} of {rows}",
      ]
    inputs: { rows: *rows, limit: *limit }
    output: { type: array }
    builtin: data.top

  last:
    description: The last rows
    effect: read
    examples: ["the last {limit} rows of {rows}"]
    inputs: { rows: *rows, limit: *limit }
    output: { type: array }
    builtin: data.last

  filter:
    description: Keep the rows whose column equals, exceeds or is below a value
    effect: read
    examples:
      - show {rows} where {by} is {equals}
      - show {rows} where {by} equals {equals}
      - show {rows} where {by} is over {above}
      - show {rows} where {by} is under {below}
      - show {rows} with {by} over {above}
      - show {rows} with {by} under {below}
      - filter {rows} where {by} is {equals}
    inputs:
      rows: *rows
      by: *column
      equals: { type: string, optional: true, description: In any letter case }
      above: { type: number, optional: true }
      below: { type: number, optional: true }
    output: *table
    builtin: data.filter

  group:
    description: Count the rows for each value of a column, and optionally sum another
    effect: read
    examples:
      - group {rows} by {by}
      - count {rows} by {by}
      - count {rows} per {by}
      - sum {sum} by {by} in {rows}
      - sum {sum} in {rows} per {by}
      - sum {sum} per {by} in {rows}
    inputs:
      rows: *rows
      by: *column
      sum: { type: string, format: field, optional: true }
    output:
      type: array
      items:
        type: object
        properties: { key: {}, count: { type: integer }, sum: { type: number, optional: true } }
        required: [key, count]
    builtin: data.group

  distinct:
    description: The different values of a column
    effect: read
    examples:
      [
        "the distinct {column} in {rows}",
        "the different {column} in {rows}",
        "the distinct values of {column} in {rows}",
      ]
    inputs: { rows: *rows, column: *column }
    output: { type: array }
    builtin: data.distinct

  count:
    description: Count rows
    effect: read
    examples: ["count {rows}", "how many {rows}", "how many rows are in {rows}"]
    inputs:
      rows: { type: [array, object], format: rows, description: "A list, or an object whose keys are counted" }
    output: { type: integer }
    builtin: data.count

  total:
    description: The sum, average, minimum or maximum of a column
    effect: read
    examples:
      - the {measure} of {column} in {rows}
      - the {measure} of the {column} column in {rows}
      - the {measure} {column} in {rows}
      - { say: "the highest {column} in {rows}", with: { measure: maximum } }
      - { say: "the lowest {column} in {rows}", with: { measure: minimum } }
      - { say: "add up the {column} column in {rows}", with: { measure: sum } }
      - { say: "add up {column} in {rows}", with: { measure: sum } }
    inputs:
      rows: *rows
      column: *column
      measure: { type: string, enum: [sum, average, minimum, maximum], default: sum }
    output: { type: [number, "null"] }
    builtin: data.total
