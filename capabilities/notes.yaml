namespace: notes
description: Markdown notes, kept in one folder
capabilities:
  list:
    description: List the saved notes, or those that mention a text
    effect: read
    examples: ["list my notes", "which notes mention {contains}"]
    inputs:
      contains: { type: string, optional: true, description: "Text in the note's name or content, in any letter case" }
    output:
      type: array
      items:
        type: object
        properties:
          name: { type: string }
          size: { type: integer, description: In bytes }
          modified: { type: string, format: date-time }
    builtin: notes.list

  read:
    description: Read a saved note by its name
    effect: read
    examples: ["read the note {name}", "show my {name} note"]
    inputs:
      name: &name { type: string, minLength: 1, description: "Such as ideas or trips/rome; .md is implied" }
    output: { type: string }
    builtin: notes.read

  write:
    description: Save a new note, or add to or replace one
    effect: write
    examples:
      - "save {content} as the note {name}"
      - { say: "add {content} to the note {name}", with: { append: true } }
    inputs:
      name: *name
      content: { type: string }
      append: { type: boolean, default: false, description: "Add to the end of the note, on a new line" }
      overwrite: { type: boolean, default: false, raises: destructive, description: Replace the note if it exists }
    output:
      type: object
      properties:
        name: { type: string }
        path: { type: string }
    builtin: notes.write
