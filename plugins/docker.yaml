namespace: docker
description: Docker containers and images
requires: { program: docker, install: "https://docs.docker.com/get-docker/" }
passthrough: [docker]

capabilities:
  container.list:
    description: List the running containers, or all of them
    effect: read
    examples: [list running containers, which containers are running, { say: list all containers, with: { all: true } }]
    inputs:
      all: &switch { type: boolean, optional: true }
      filters:
        &filters {
          type: array,
          items: { type: string },
          optional: true,
          description: "Such as status=exited or label=team=web",
        }
    output:
      type: array
      items:
        type: object
        properties:
          id: { type: string }
          name: { type: string }
          image: { type: string }
          state: { type: string, enum: [created, running, paused, restarting, exited, removing, dead] }
          status: { type: string }
          ports: { type: string }
    exec:
      argv:
        [
          docker,
          container,
          ls,
          &as-json "--format={{json .}}",
          &all { flag: --all, value: "${{ inputs.all }}" },
          &filtered { flag: --filter, value: "${{ inputs.filters }}" },
        ]
      parse: jsonl
    select: "${{ result.map(c => ({ id: c.ID, name: c.Names, image: c.Image, state: c.State, status: c.Status, ports: c.Ports })) }}"

  container.inspect:
    description: Show a container's state, health, addresses and labels
    effect: read
    examples: ["inspect the container {container}"]
    inputs: { container: &name { type: string } }
    # Its environment is left out, as that is where its passwords are.
    output:
      type: object
      properties:
        id: { type: string }
        name: { type: string }
        image: { type: string }
        state: { type: string }
        health: { type: [string, "null"] }
        exit_code: { type: integer }
        restarts: { type: integer }
        started_at: { type: string, format: date-time }
        addresses: &strings { type: array, items: { type: string } }
        labels: { type: object, additionalProperties: { type: string } }
    exec: { argv: [docker, container, inspect, "${{ inputs.container }}"], parse: json }
    select: >-
      ${{ result.map(c => ({ id: c.Id, name: c.Name.slice(1), image: c.Config.Image, state: c.State.Status, health: c.State.Health?.Status ?? null,
        exit_code: c.State.ExitCode, restarts: c.RestartCount, started_at: c.State.StartedAt, labels: c.Config.Labels ?? {},
        addresses: Object.values(c.NetworkSettings.Networks ?? {}).map(n => n.IPAddress).filter(a => a) }))[0] }}

  container.logs:
    description: Show the last lines that a container wrote
    effect: read
    examples:
      ["show the logs of the container {container}", "show the last {lines} log lines of the container {container}"]
    inputs:
      container: *name
      lines: { type: integer, default: 100, minimum: 0 }
      since: { type: string, optional: true, description: "A time, or a span such as 10m" }
    output:
      { type: object, properties: { stdout: { type: string }, stderr: { type: string, description: The last 64 kB } } }
    exec:
      {
        argv:
          [
            docker,
            container,
            logs,
            "--tail=${{ inputs.lines }}",
            { flag: --since, value: "${{ inputs.since }}" },
            "${{ inputs.container }}",
          ],
      }
    select: "${{ ({ stdout: result, stderr: stderr }) }}"

  container.start:
    description: Start stopped containers
    effect: write
    idempotent: true
    examples: ["start the container {containers}"]
    inputs: { containers: &names { type: array, items: { type: string }, minItems: 1 } }
    output: *strings
    exec: { argv: [docker, container, start, "${{ inputs.containers }}"], parse: lines }

  container.stop:
    description: Stop running containers
    effect: write
    idempotent: true
    examples: ["stop the container {containers}"]
    inputs: { containers: *names }
    output: *strings
    exec: { argv: [docker, container, stop, "${{ inputs.containers }}"], parse: lines }

  container.restart:
    description: Restart containers
    effect: write
    examples: ["restart the container {containers}"]
    inputs: { containers: *names }
    output: *strings
    exec: { argv: [docker, container, restart, "${{ inputs.containers }}"], parse: lines }

  container.remove:
    description: Delete containers, with the files that they changed
    effect: destructive
    examples: ["remove the container {containers}"]
    inputs: { containers: *names, force: *switch }
    output: *strings
    exec:
      {
        argv:
          [docker, container, rm, &forced { flag: --force, value: "${{ inputs.force }}" }, "${{ inputs.containers }}"],
        parse: lines,
      }

  container.run:
    description: Start a new container from an image, in the background
    effect: write
    examples: ["run the image {image}", "start a container called {name} from {image}"]
    inputs:
      image: *name
      name: { type: string, optional: true }
      ports: { type: array, items: { type: string }, optional: true, description: "Such as 127.0.0.1:8080:80" }
      # A name with no value would hand the container that variable of ours.
      env: { type: array, items: { type: string, pattern: "=" }, optional: true, description: NAME=value }
      command: { type: array, items: { type: string }, optional: true }
    output: { type: string, description: The container's id }
    exec:
      argv:
        [
          docker,
          container,
          run,
          --detach,
          { flag: --name, value: "${{ inputs.name }}" },
          { flag: --publish, value: "${{ inputs.ports }}" },
          { flag: --env, value: "${{ inputs.env }}" },
          --,
          "${{ inputs.image }}",
          "${{ inputs.command }}",
        ]

  # The command can do anything, so this has no effect of its own.
  container.exec:
    description: Run a command inside a running container
    inputs: { container: *name, command: *names }
    output: { type: string }
    exec: { argv: [docker, container, exec, --, "${{ inputs.container }}", "${{ inputs.command }}"] }

  image.list:
    description: List local images
    effect: read
    examples: [list docker images]
    inputs: { all: *switch, filters: *filters }
    output:
      type: array
      items:
        type: object
        properties:
          {
            id: { type: string },
            repository: { type: string },
            tag: { type: string },
            size: { type: string, description: Such as 142MB },
            created: { type: string },
          }
    exec: { argv: [docker, image, ls, *as-json, *all, *filtered], parse: jsonl }
    select: "${{ result.map(i => ({ id: i.ID, repository: i.Repository, tag: i.Tag, size: i.Size, created: i.CreatedAt })) }}"

  image.pull:
    description: Download an image from a registry
    effect: write
    idempotent: true
    examples: ["pull the image {image}"]
    inputs: { image: *name }
    output: { type: string, description: The image's full name }
    exec: { argv: [docker, image, pull, --quiet, "${{ inputs.image }}"] }

  image.build:
    description: Build an image from a folder's Dockerfile
    effect: write
    examples: ["build the docker image {tag}"]
    inputs: { tag: *name, folder: { type: string, format: path, default: "." } }
    output: { type: string, description: The image's id }
    exec: { argv: [docker, build, --quiet, { flag: --tag, value: "${{ inputs.tag }}" }, "${{ inputs.folder }}"] }

  image.remove:
    description: Delete local images
    effect: destructive
    examples: ["remove the image {images}"]
    inputs: { images: *names, force: *switch }
    output: *strings
    exec: { argv: [docker, image, rm, *forced, "${{ inputs.images }}"], parse: lines }

  volume.list:
    description: List volumes
    effect: read
    examples: [list docker volumes]
    inputs: { filters: *filters }
    output:
      {
        type: array,
        items:
          {
            type: object,
            properties: { name: { type: string }, driver: { type: string }, mountpoint: { type: string } },
          },
      }
    exec: { argv: [docker, volume, ls, *as-json, *filtered], parse: jsonl }
    select: "${{ result.map(v => ({ name: v.Name, driver: v.Driver, mountpoint: v.Mountpoint })) }}"
