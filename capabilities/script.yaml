namespace: script
description: Bash, Python and Node scripts, in a sandbox that enforces their effect
timeout: 5m
capabilities:
  read:
    description: >-
      Run a bash, Python or Node script that only reads, and give what it prints; for a question that no other step
      answers. It sees the working folder alone, and has no network
    effect: read
    examples: ["run the read-only script {script}"]
    inputs: &inputs
      script: { type: string, literal: true, description: "With no expression in it: values go in args or stdin" }
      args:
        type: array
        items: { type: [string, number, boolean] }
        default: []
        description: Its $1, sys.argv[1] or process.argv[2], and so on
      stdin: { optional: true, stream: true, description: "Text; a list of texts as lines; else JSON" }
      language: { type: string, enum: [bash, python, node], default: bash }
    output: { type: string }
    builtin: script.read

  change:
    description: >-
      Run a bash, Python or Node script that changes files, with preview and undo; for a chore that no other step does.
      It sees the working folder alone, and has no network
    effect: destructive
    examples: ["change files with the script {script}"]
    inputs: *inputs
    output: { type: string }
    builtin: script.change
