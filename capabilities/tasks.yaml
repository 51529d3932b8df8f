namespace: tasks
description: The project's own tasks, from package.json, its Makefile and its justfile
capabilities:
  list:
    description: List the project's tasks (package.json scripts, Makefile targets, justfile recipes) and their commands
    effect: read
    examples:
      - list the tasks
      - list the project's tasks
      - which tasks are there
      - which tasks can I run
      - { say: list the make targets, with: { from: Makefile } }
      - { say: list the just recipes, with: { from: justfile } }
    inputs:
      from: &from { type: string, enum: [package.json, Makefile, justfile], optional: true }
      cwd: &cwd { type: string, format: path, kind: folder, optional: true, description: Another project's folder }
    output:
      type: array
      items:
        type: object
        properties:
          name: { type: string }
          from: { type: string, enum: [package.json, Makefile, justfile] }
          file: { type: string, format: path }
          description: { type: [string, "null"] }
          command: { type: string, description: Its own lines, as they are written }
          needs: { type: array, items: { type: string }, description: The other tasks that it runs }
        required: [name, from, file, description, command, needs]
    display:
      columns:
        - { header: name, field: name }
        - { header: file, field: file }
        - { header: description, field: description }
        - { header: command, field: command }
    builtin: tasks.list

  # A task can do anything, so it always asks.
  run:
    description: Run the tests, the build, the linter or another of the project's tasks, with its package manager, make or just
    summary: Run the project's task ${{ inputs.name }}
    effect: unknown
    timeout: 1h
    examples:
      - run the {name} task
      - run task {name}
      - { say: run the tests, with: { name: test } }
      - { say: run the test suite, with: { name: test } }
      - { say: run the build, with: { name: build } }
      - { say: build the project, with: { name: build } }
      - { say: run the linter, with: { name: lint } }
      - { say: run lint, with: { name: lint } }
      - { say: "run the {name} target", with: { from: Makefile } }
      - { say: "run make {name}", with: { from: Makefile } }
      - { say: "run the {name} recipe", with: { from: justfile } }
    inputs:
      name: { type: string, pattern: "^[^-]", description: Such as test or build }
      args: { type: array, items: { type: string }, default: [], raw: true, description: Further arguments }
      from: *from
      cwd: *cwd
    output: { type: string }
    builtin: tasks.run
