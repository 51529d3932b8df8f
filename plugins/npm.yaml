namespace: npm
description: The npm packages of the working folder, and the registry
requires: { program: npm, install: "https://nodejs.org/en/download" }
passthrough: [npm]

capabilities:
  view:
    description: Show a package's details from the registry
    effect: read
    examples: ["what is the latest version of {package}", "look up the npm package {package}"]
    inputs:
      # A name with a version or tag. npm would fetch and build an address or a folder.
      package:
        &package {
          type: string,
          pattern: '^(@[\w][\w.-]*/)?\w[\w.-]*(@[\w^~<>=*][\w.^~<>=*|+ -]*)?$',
          not: { pattern: '\.(tgz|tar|tar\.gz)$' },
        }
    output:
      type: object
      properties:
        name: { type: string }
        version: { type: string }
        description: { type: [string, "null"] }
        license: { type: [string, object, "null"] }
        homepage: { type: [string, "null"] }
        deprecated: { type: [string, boolean, "null"] }
        dependencies: { type: object, additionalProperties: { type: string } }
    exec:
      {
        argv: [npm, view, --json, --, "${{ inputs.package }}"],
        parse: json,
        env: &env { npm_config_update_notifier: "false" },
      }
    # A range gives every version that fits.
    select: >-
      ${{ [[result].flat().last()].map(p => ({ name: p.name, version: p.version, description: p.description ?? null,
        license: p.license ?? null, homepage: p.homepage ?? null, deprecated: p.deprecated ?? null, dependencies: p.dependencies ?? {} }))[0] }}

  search:
    description: Search the registry for packages
    effect: read
    examples: ["search npm for {query}", "find npm packages about {query}"]
    inputs: { query: { type: string }, limit: { type: integer, default: 20, minimum: 1 } }
    output:
      type: array
      items:
        {
          type: object,
          properties: { name: { type: string }, version: { type: string }, description: { type: [string, "null"] } },
        }
    exec:
      {
        argv: [npm, search, --json, "--searchlimit=${{ inputs.limit }}", --, "${{ inputs.query }}"],
        parse: json,
        env: *env,
      }
    select: "${{ result.map(p => ({ name: p.name, version: p.version, description: p.description ?? null })) }}"

  list:
    description: List the direct dependencies, with the version installed
    effect: read
    examples: [list the installed npm packages, which npm dependencies are installed]
    inputs: { global: { type: boolean, optional: true } }
    output:
      type: array
      items:
        {
          type: object,
          properties:
            { name: { type: string }, version: { type: [string, "null"], description: Null if it is missing } },
        }
    exec:
      {
        argv: [npm, ls, --json, --depth=0, { flag: --global, value: "${{ inputs.global }}" }],
        parse: json,
        ok_codes: [0, 1],
        env: *env,
      }
    # npm exits 1 for a missing package too. Any other failure has no `dependencies`, and so fails here.
    select: >-
      ${{ Object.entries(result?.error ? result.dependencies : result.dependencies ?? {}).map(e => ({ name: e[0], version: e[1].version ?? null })) }}

  outdated:
    description: List the dependencies that have newer versions
    effect: read
    examples: [which npm packages are outdated, list outdated dependencies]
    output:
      type: array
      items:
        type: object
        properties:
          {
            name: { type: string },
            current: { type: [string, "null"] },
            wanted: { type: string },
            latest: { type: string },
          }
    exec: { argv: [npm, outdated, --json], parse: json, ok_codes: [0, 1], env: *env }
    select: >-
      ${{ Object.entries(result ?? {}).flatMap(e => [e[1]].flat().map(p => ({ name: e[0], current: p.current ?? null, wanted: p.wanted, latest: p.latest }))) }}

  audit:
    description: List the dependencies with known vulnerabilities
    effect: read
    examples: [audit the npm dependencies, which npm packages have vulnerabilities]
    output:
      type: array
      items:
        type: object
        properties:
          name: { type: string }
          severity: { type: string, enum: [info, low, moderate, high, critical] }
          range: { type: string }
          direct: { type: boolean }
          fixable: { type: boolean }
    exec: { argv: [npm, audit, --json], parse: json, ok_codes: [0, 1], env: *env }
    select: >-
      ${{ Object.values(result.vulnerabilities).map(v => ({ name: v.name, severity: v.severity, range: v.range, direct: v.isDirect, fixable: Boolean(v.fixAvailable) })) }}

  scripts:
    description: List the scripts in package.json
    effect: read
    examples: [list the npm scripts, which npm scripts are there]
    output: { type: array, items: { type: object, properties: { name: { type: string }, command: { type: string } } } }
    exec: { argv: [npm, run, --json], parse: json, env: *env }
    select: "${{ Object.entries(result ?? {}).map(e => ({ name: e[0], command: e[1] })) }}"

  install:
    description: Install the project's dependencies, or add packages to it
    effect: write
    examples: [install the npm dependencies, "add the npm package {packages}"]
    inputs:
      packages: { type: array, items: *package, optional: true }
      dev: { type: boolean, optional: true, description: Save them as development dependencies }
      run_scripts:
        { type: boolean, default: false, raises: unknown, description: Let the packages run their install scripts }
    output:
      &counts {
        type: object,
        properties: { added: { type: integer }, removed: { type: integer }, changed: { type: integer } },
      }
    exec:
      argv:
        - npm
        - install
        - --json
        - --no-audit
        - --foreground-scripts=false
        - { flag: --save-dev, value: "${{ inputs.dev }}" }
        - { flag: --ignore-scripts, value: "${{ !inputs.run_scripts }}" }
        - --
        - ${{ inputs.packages }}
      parse: text
      env: *env
    # The project's own scripts may print before the report.
    select: &counted "${{ JSON.parse(result.slice(result.lastIndexOf('\\n{') + 1)).pick('added', 'removed', 'changed') }}"

  uninstall:
    description: Remove packages from the project
    effect: write
    examples: ["uninstall the npm package {packages}"]
    inputs: { packages: { type: array, items: *package, minItems: 1 } }
    output: *counts
    exec: { argv: [npm, uninstall, --json, --no-audit, --ignore-scripts, --, "${{ inputs.packages }}"], env: *env }
    select: *counted

  # A script can do anything, so this has no effect of its own.
  run:
    description: Run a script of package.json, such as test or build
    examples: ["run the npm script {script}", { say: run the npm tests, with: { script: test } }]
    inputs:
      script: { type: string }
      args: { type: array, items: { type: string }, optional: true }
    output: { type: string }
    exec: { argv: [npm, run, --silent, "${{ inputs.script }}", --, "${{ inputs.args }}"], env: *env }

  publish:
    description: Publish the package in the working folder, for good; its publish scripts run
    effect: destructive
    examples: [publish the npm package]
    inputs:
      tag: { type: string, optional: true }
      access: { type: string, enum: [public, restricted], optional: true }
    output: { type: string }
    exec:
      argv:
        [npm, publish, { flag: --tag=, value: "${{ inputs.tag }}" }, { flag: --access=, value: "${{ inputs.access }}" }]
      env: *env
