namespace: undo
description: The steps of a reverse plan, which `behest undo` writes, and the rollback that a handler asks for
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

  job:
    description: In a plan's `on_failure` or `finally`, take back what its own steps have done
    summary: Take back what the steps above have done
    effect: destructive
    idempotent: true
    hidden: true
    output:
      type: object
      properties:
        job: { type: [string, "null"], description: The job that took it back; null if there was nothing to take back }
        taken_back: { type: array, items: { type: string }, description: The steps that were taken back }
        remaining:
          type: array
          description: What cannot be taken back
          items:
            type: object
            properties: { step: { type: string }, reason: { type: string } }
    builtin: undo.job
