namespace: commiat
description: Git commits whose messages a model writes
requires: { program: commiat, install: "https://github.com/javimosch/commiat" }
passthrough: [commiat]

capabilities:
  commit:
    description: Commit the staged changes, or everything if nothing is staged, sending the diff to commiat's model for a message
    effect: write
    examples: [commit with commiat, { say: split my changes into commits with commiat, with: { split: true } }]
    inputs:
      all: { type: boolean, optional: true, description: Stage every change first }
      split: { type: boolean, optional: true, description: Make one commit for each group of related changes }
      prefix: { type: string, optional: true, description: Text to put before the message }
    output: { type: string }
    exec:
      argv:
        - commiat
        - --non-interactive
        - { flag: --add-all, value: "${{ inputs.all }}" }
        - { flag: --multi, value: "${{ inputs.split }}" }
        - { flag: --prefix, value: "${{ inputs.prefix }}" }
