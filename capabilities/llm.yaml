namespace: llm
description: Ask the configured model, which gets the data and no tools
capabilities:
  summarize:
    description: Summarise or rewrite text or data with the model
    effect: read
    uses_model: true
    examples: ["summarize {input}"]
    inputs:
      input: &input { description: Text or data }
      instructions: { type: string, optional: true, description: Such as "as release notes" }
    output: { type: string }
    builtin: llm.summarize

  classify:
    description: Have the model pick one label for text or data
    effect: read
    uses_model: true
    examples: ["classify {input} as {labels}"]
    inputs:
      input: *input
      labels: { type: array, items: { type: string }, minItems: 2 }
      instructions: &instructions { type: string, optional: true }
    output: { type: string }
    builtin: llm.classify

  extract:
    description: Have the model extract data that fits a JSON Schema
    effect: read
    uses_model: true
    examples: ["extract {schema} from {input}"]
    inputs:
      input: *input
      schema: { type: object }
      instructions: *instructions
    output: {}
    builtin: llm.extract
