namespace: undo
description: The steps of a reverse plan, which `behest undo` writes
timeout: 1d
capabilities:
  files:
    description: Take back a job's changes to files
    effect: destructive
    idempotent: true
    hidden: true
    inputs: &inputs
      job: { type: string, description: The job's whole id }
      changes:
        type: string
        pattern: '^\d+(-\d+)?(,\d+(-\d+)?)*$'
        description: Which of its changes, numbered in the order in which it made them, such as 1-14
    output: &output
      type: object
      properties:
        undone: { type: integer, description: How many changes were taken back }
    builtin: undo.files

  git:
    description: Take back a job's change to a git repository
    effect: destructive
    idempotent: true
    hidden: true
    inputs: *inputs
    output: *output
    builtin: undo.git
