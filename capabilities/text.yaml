namespace: text
description: Search, count and replace text
capabilities:
  search:
    description: Search files for text, giving each matching line
    effect: read
    examples:
      - search for {pattern}
      - search for {pattern} in {path}
      - search {path} for {pattern}
      - search for {pattern} in {glob} files
      - search the files for {pattern}
      - search the {glob} files for {pattern}
      - search the code for {pattern}
      - grep {pattern}
      - grep -r {pattern}
      - grep -rn {pattern}
      - { say: "grep -i {pattern}", with: { ignore_case: true } }
      - search word {pattern}
      - find {pattern}
      - find {pattern} comments
      - find {pattern} in {path}
      - find {pattern} in {glob} files
      - find {pattern} in the code
      - find {pattern} lines
      - find lines containing {pattern}
      - find lines matching {pattern}
      - find lines with {pattern}
      - find lines in {path} containing {pattern}
      - find lines containing {pattern} with line numbers
      - find occurrences of {pattern}
      - find references to {pattern}
      - find usages of {pattern}
      - find calls to {pattern}
      - find mentions of {pattern}
      - where is {pattern} called
      - where do we call {pattern}
      - find {pattern} comments left
      - does {path} contain {pattern}
      - where is {pattern} used
      - where is {pattern} mentioned
      - where does {pattern} appear
      - { say: "search for {pattern} ignoring case", with: { ignore_case: true } }
    inputs: &search
      pattern: &pattern { type: string, minLength: 1 }
      path: &searched { type: string, format: path, default: ., description: A file or folder }
      glob: &glob { type: string, format: glob, optional: true, description: "Such as *.ts" }
      regex: &off { type: boolean, default: false }
      ignore_case: *off
      glob_case: &case { type: boolean, optional: true, description: Whether the glob minds letter case }
      include_ignored:
        &ignored {
          type: boolean,
          optional: true,
          description: "true enters ignored folders; false skips ignored files too",
        }
    output:
      type: array
      items:
        type: object
        properties: { path: { type: string, format: path }, line: { type: integer }, text: { type: string } }
        required: [path, line, text]
    builtin: text.search

  files:
    description: The files that contain some text, with the number of matches
    effect: read
    examples:
      - which files contain {pattern}
      - which files use {pattern}
      - in which files is {pattern} used
      - which files contain {pattern} comments
      - which {glob} files contain {pattern}
      - find files with {pattern} in them
    inputs:
      pattern: *pattern
      path: *searched
      glob: *glob
      regex: *off
      ignore_case: *off
      glob_case: *case
      include_ignored: *ignored
      invert: { type: boolean, optional: true, description: The searched files with no match instead }
    output:
      type: array
      items:
        type: object
        properties: { path: { type: string, format: path }, matches: { type: integer } }
        required: [path, matches]
    builtin: text.files

  occurrences:
    description: Count how often some text occurs in files
    effect: read
    examples:
      [
        "how many times does {pattern} appear in {path}",
        "how many times does {pattern} appear",
        "how often does {pattern} appear",
        "count occurrences of {pattern}",
      ]
    inputs: *search
    output: { type: integer }
    builtin: text.occurrences

  filter:
    description: Keep the lines of a text that match
    effect: read
    examples:
      - search {text} for {pattern}
      - grep {text} for {pattern}
      - keep the lines of {text} containing {pattern}
      - the lines of {text} containing {pattern}
      - the {pattern} lines of {text}
    inputs:
      text: &text { type: string, format: text }
      pattern: *pattern
      regex: *off
      ignore_case: *off
    output: { type: array, items: { type: string } }
    builtin: text.filter

  count:
    description: Count the lines, words or characters of a file, a folder's files or a text
    effect: read
    examples:
      - how many {unit} are in {path}
      - count the {unit} of {text}
      - count {unit} in {glob} files in {path}
      - { say: "count {unit} in {glob} files", with: { path: . } }
      - how many {unit} does {path} contain
      - { say: "wc -l {path}", with: { unit: lines } }
      - { say: "how long is {path}", with: { unit: lines } }
    inputs:
      path: { type: string, format: path, optional: true }
      text: { type: string, format: text, optional: true, instead_of: path, description: In place of path }
      glob: { type: string, format: glob, optional: true }
      unit: { type: string, enum: [lines, words, characters], default: lines }
      glob_case: *case
      include_ignored: *ignored
    output: { type: integer }
    builtin: text.count

  diff:
    description: The differences between two files, as a patch
    effect: read
    requires: { program: diff }
    examples:
      - compare {before} with {after}
      - compare {before} and {after}
      - compare {before} to {after}
      - diff {before} and {after}
      - diff {before} {after}
      - the diff between {before} and {after}
      - the difference between {before} and {after}
    inputs:
      before: &file { type: string, format: path, kind: file }
      after: *file
    output: { type: string }
    exec:
      argv: [diff, -u, --, "${{ inputs.before }}", "${{ inputs.after }}"]
      ok_codes: [0, 1]

  replace:
    description: Replace text in a file, in place
    effect: destructive
    examples:
      - replace {pattern} with {replacement} in {path}
      - replace {pattern} by {replacement} in {path}
      - replace all {pattern} with {replacement} in {path}
      - replace all occurrences of {pattern} with {replacement} in {path}
    inputs:
      path: *file
      pattern: *pattern
      replacement: { type: string, description: "With regex, $1 is a group" }
      regex: *off
      ignore_case: *off
      multiline:
        { type: boolean, optional: true, description: A match may span lines; by default if the pattern has \n }
      allow_none: { type: boolean, default: false, description: Succeed even if nothing matches }
    output:
      type: object
      properties: { path: { type: string, format: path }, replaced: { type: integer } }
      required: [path, replaced]
    builtin: text.replace
    expect:
      condition: ${{ output.replaced > 0 || inputs.allow_none }}
      message: Nothing in ${{ inputs.path }} matches the pattern. Set `allow_none` if that is fine.
