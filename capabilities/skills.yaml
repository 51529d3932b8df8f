namespace: skills
description: Instructions and know-how, kept as SKILL.md documents
capabilities:
  list:
    description: List the installed skills, with what each is for
    effect: read
    examples: ["list my skills", "what skills are installed"]
    output: &skills
      type: array
      items:
        type: object
        properties:
          name: { type: string }
          description: { type: string }
          folder: { type: string }
    builtin: skills.list

  search:
    description: Find the skills whose instructions cover a topic, best first
    effect: read
    examples: ["find a skill for {query}", "is there a skill about {query}"]
    inputs:
      query: { type: string, description: Words about the task }
      limit: { type: integer, minimum: 1, default: 10 }
    output: *skills
    builtin: skills.search

  get:
    description: Read a skill's instructions (its SKILL.md), or another of its files
    effect: read
    examples: ["show the {name} skill", "read the skill {name}"]
    inputs:
      name: { type: string }
      file: { type: string, optional: true, description: One of the skill's `files` }
    output:
      type: object
      properties:
        name: { type: string }
        description: { type: string }
        folder: { type: string }
        file: { type: string }
        content: { type: string }
        files: { type: array, items: { type: string } }
    builtin: skills.get
