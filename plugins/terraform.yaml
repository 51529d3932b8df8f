namespace: terraform
description: The Terraform configuration and state of a folder
requires: { program: terraform, install: "https://developer.hashicorp.com/terraform/install" }
passthrough: [terraform]

# Whatever starts providers runs programs that the folder chooses, so it is no read, even `validate` and `plan`.
capabilities:
  state.list:
    description: List the resources that Terraform manages
    effect: read
    examples: [list the terraform resources]
    inputs: &where
      folder: &folder { type: string, format: path, default: "." }
    output: &strings { type: array, items: { type: string } }
    exec:
      {
        argv: [terraform, &there "-chdir=${{ inputs.folder }}", state, list, -no-color],
        parse: lines,
        env: &env { CHECKPOINT_DISABLE: "1", TF_IN_AUTOMATION: "1", TF_INPUT: "0" },
      }

  output:
    description: Show the output values by name; a sensitive one is null
    effect: read
    examples: [show the terraform outputs]
    inputs: *where
    output: { type: object }
    exec: { argv: [terraform, *there, output, -json], parse: json, env: *env }
    select: "${{ result.mapValues(o => o.sensitive ? null : o.value) }}"

  workspace.list:
    description: List workspaces
    effect: read
    examples: [list the terraform workspaces]
    inputs: *where
    output: { type: array, items: { type: object, properties: { name: { type: string }, current: { type: boolean } } } }
    exec: { argv: [terraform, *there, workspace, list, -no-color], parse: lines, env: *env }
    select: "${{ result.filter(row => row.trim()).map(row => ({ name: row.slice(2), current: row.startsWith('*') })) }}"

  fmt:
    description: List the files that are not in the standard format, or with `write` reformat them
    effect: read
    examples: [check the terraform formatting, { say: format the terraform files, with: { write: true } }]
    inputs: { folder: *folder, write: { type: boolean, default: false, raises: write } }
    output: *strings
    exec:
      { argv: [terraform, *there, fmt, -no-color, -recursive, "-write=${{ inputs.write }}"], parse: lines, env: *env }

  init:
    description: Download the providers and modules that a configuration needs
    effect: write
    idempotent: true
    examples: [initialise terraform]
    inputs: *where
    output: { type: string }
    exec: { argv: [terraform, *there, init, -no-color], env: *env }

  validate:
    description: Check a configuration for errors
    effect: write
    idempotent: true
    examples: [validate the terraform configuration]
    inputs: *where
    output:
      type: object
      properties:
        valid: { type: boolean }
        problems:
          type: array
          items:
            {
              type: object,
              properties:
                {
                  severity: { type: string },
                  summary: { type: string },
                  file: { type: [string, "null"] },
                  line: { type: [integer, "null"] },
                },
            }
    exec: { argv: [terraform, *there, validate, -json], parse: json, ok_codes: [0, 1], env: *env }
    select: >-
      ${{ ({ valid: result.valid, problems: result.diagnostics.map(d => ({ severity: d.severity, summary: d.summary,
        file: d.range?.filename ?? null, line: d.range?.start.line ?? null })) }) }}

  plan:
    description: Work out what would change, and save that as a plan file for `apply`
    effect: write
    idempotent: true
    examples: [what would terraform change, make a terraform plan]
    inputs:
      folder: *folder
      file:
        &file {
          type: string,
          pattern: '^\w[\w.-]*\.tfplan$',
          default: behest.tfplan,
          description: A name within the folder,
        }
      vars: { type: array, items: { type: string, pattern: "=" }, optional: true, description: name=value }
      destroy: { type: boolean, optional: true, description: Plan to destroy everything }
    output:
      type: object
      properties:
        file: { type: string }
        changes:
          &changes {
            type: array,
            items: { type: object, properties: { address: { type: string }, action: { type: string } } },
          }
    exec:
      argv:
        [
          terraform,
          *there,
          plan,
          -json,
          "-out=${{ inputs.file }}",
          { flag: -var=, value: "${{ inputs.vars }}" },
          { flag: -destroy, value: "${{ inputs.destroy }}" },
        ]
      parse: jsonl
      ok_codes: [0, 1]
      env: *env
    # With -json the errors are on stdout, where any text on stderr would hide them.
    select: >-
      ${{ exit_code != 0 ? fail([...result.filter(m => m.diagnostic?.severity == 'error').map(m => m.diagnostic.summary + ': ' + m.diagnostic.detail), stderr].join('\n').trim())
        : ({ file: inputs.file, changes: result.filter(m => m.type == 'planned_change').map(m => ({ address: m.change.resource.addr, action: m.change.action })) }) }}

  apply:
    description: Carry out a saved plan, which may replace or destroy infrastructure
    effect: destructive
    examples: [apply the terraform plan]
    inputs: { folder: *folder, file: *file }
    output: *changes
    exec: { argv: [terraform, *there, apply, -json, "${{ inputs.file }}"], parse: jsonl, env: *env }
    select: "${{ result.filter(m => m.type == 'apply_complete').map(m => ({ address: m.hook.resource.addr, action: m.hook.action })) }}"
