namespace: beads
description: The beads issue tracker of the working folder
requires: { program: br, install: "https://github.com/Dicklesworthstone/beads_rust" }
passthrough: [br]

capabilities:
  issue.list:
    description: List issues
    effect: read
    examples: [list the beads issues, "list the {status} beads issues"]
    inputs:
      status: &status { type: string, enum: [open, in_progress, deferred, closed], optional: true }
      assignee: &text { type: string, optional: true }
    output: &issues
      type: array
      items: &issue
        type: object
        properties:
          id: { type: string }
          title: { type: string }
          status: { type: string }
          priority: { type: integer }
          issue_type: { type: string }
          assignee: { type: string, optional: true }
          description: { type: string, optional: true }
        additionalProperties: true
    exec:
      argv:
        [
          br,
          list,
          --json,
          &by-status { flag: --status=, value: "${{ inputs.status }}" },
          &assigned { flag: --assignee=, value: "${{ inputs.assignee }}" },
        ]
      parse: json
    select: &rows "${{ Array.isArray(result) ? result : result.issues }}"

  issue.ready:
    description: List the issues that nothing blocks
    effect: read
    examples: [which beads issues are ready to work on]
    inputs: { assignee: *text }
    output: *issues
    exec: { argv: [br, ready, --json, *assigned], parse: json }
    select: *rows

  issue.show:
    description: Show one issue
    effect: read
    examples: ["show the beads issue {id}"]
    inputs: { id: { type: string } }
    output: *issue
    exec: { argv: [br, show, --json, "${{ inputs.id }}"], parse: json }
    select: &one ${{ [result].flat()[0] }}

  issue.create:
    description: Create an issue
    effect: write
    examples: ["create a beads issue titled {title}"]
    inputs:
      title: { type: string }
      description: *text
      type: { type: string, enum: [task, bug, feature, epic, chore, docs, question], optional: true }
      priority: &priority { type: integer, minimum: 0, maximum: 4, optional: true, description: 0 is the most urgent }
    output: *issue
    exec:
      argv:
        [
          br,
          create,
          --json,
          { flag: --description=, value: "${{ inputs.description }}" },
          { flag: --type=, value: "${{ inputs.type }}" },
          &ranked { flag: --priority=, value: "${{ inputs.priority }}" },
          --,
          "${{ inputs.title }}",
        ]
      parse: json
    select: *one

  issue.update:
    description: Change an issue's status, priority or assignee
    effect: write
    idempotent: true
    examples: ["assign the beads issue {id} to {assignee}"]
    inputs: { id: { type: string }, status: *status, priority: *priority, assignee: *text }
    output: { type: string }
    exec: { argv: [br, update, *by-status, *ranked, *assigned, "${{ inputs.id }}"] }

  issue.close:
    description: Close an issue
    effect: write
    examples: ["close the beads issue {id}"]
    inputs: { id: { type: string }, reason: *text }
    output: { type: string }
    exec: { argv: [br, close, { flag: --reason=, value: "${{ inputs.reason }}" }, "${{ inputs.id }}"] }
