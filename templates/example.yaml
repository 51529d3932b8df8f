# An example to copy: any manifest in this folder works from the next command on.
# Try `behest example greet --name Ada`, or `behest ask "say hello to Ada"`.
namespace: example
description: An example to copy
capabilities:
  greet:
    description: Greet someone by name
    effect: read # read, write or destructive; anything but read asks before it runs
    examples: ["say hello to {name}", "greet {name}"]
    inputs:
      name: { type: string, description: Who to greet }
    output: { type: string }
    exec:
      argv: [echo, "Hello, ${{ inputs.name }}!"] # no shell: each item is one argument
