namespace: sys
description: This machine
capabilities:
  disk:
    description: Free and used disk space
    effect: read
    examples:
      - how much disk space is free
      - how much space is free
      - how much disk is free
      - show disk space
      - show disk usage
      - how much disk space is used
      - how full is the disk
      - is the disk full
      - am I running out of disk space
      - df
      - df -h
      - free space on the disk
    inputs:
      path: { type: string, format: path, default: ., description: Any path on the disk }
    output:
      type: object
      properties:
        free: &bytes { type: integer, format: bytes }
        used: *bytes
        total: *bytes
        percent_used: { type: number }
      required: [free, used, total, percent_used]
    builtin: sys.disk

  memory:
    description: Free and total memory
    effect: read
    examples:
      [how much memory is free, how much memory is used, how much memory is there, show free memory, show the memory]
    output: { type: object, properties: { free: *bytes, total: *bytes }, required: [free, total] }
    builtin: sys.memory

  processes:
    description: List running processes, busiest first
    effect: read
    requires: { program: ps }
    examples:
      - list running processes
      - list processes
      - what is running
      - show the top {limit} processes
      - is {name} running
      - list {name} processes
      - list running {name} processes
      - processes named {name}
      - how much memory does {name} use
      - { say: "the top {limit} processes by memory", with: { sort: memory } }
      - { say: "the top {limit} processes by cpu", with: { sort: cpu } }
      - { say: which processes use the most memory, with: { sort: memory } }
      - { say: which processes use the most cpu, with: { sort: cpu } }
      - { say: what is using the most memory, with: { sort: memory } }
      - { say: what is using the most cpu, with: { sort: cpu } }
      - { say: what is using the cpu, with: { sort: cpu } }
      - { say: what is using the memory, with: { sort: memory } }
    inputs:
      name: { type: string, optional: true, description: Part of the program's name }
      sort: { type: string, enum: [cpu, memory], default: cpu }
      limit: { type: integer, minimum: 1, optional: true }
    output:
      type: array
      items:
        type: object
        properties:
          pid: { type: integer }
          name: { type: string }
          user: { type: string }
          cpu: { type: number, description: Percent }
          memory: *bytes
        required: [pid, name, user, cpu, memory]
    builtin: sys.processes

  ports:
    description: List the TCP ports that programs listen on
    effect: read
    examples:
      - what is listening on port {port}
      - what is listening on {port}
      - what is running on port {port}
      - what is running on {port}
      - what is using port {port}
      - what is on port {port}
      - what is bound to port {port}
      - who is using port {port}
      - who is on port {port}
      - who is listening on port {port}
      - which program is listening on port {port}
      - which process is on port {port}
      - which process is using port {port}
      - is port {port} in use
      - is port {port} open
      - is port {port} free
      - list open ports
      - list listening ports
      - which ports are in use
    inputs:
      port: { type: integer, minimum: 1, maximum: 65535, optional: true }
    output:
      type: array
      items:
        type: object
        properties:
          port: { type: integer }
          address: { type: string }
          pid: { type: [integer, "null"] }
          name: { type: [string, "null"] }
        required: [port, address, pid, name]
    builtin: sys.ports

  date:
    description: The date and time now
    effect: read
    examples:
      - what time is it
      - what time is it now
      - what day is it
      - what day is it today
      - what is the date today
      - what is the date
      - what is the time
      - what is today's date
      - the current date and time
      - the current time
      - the current date
    output:
      type: object
      properties:
        date: { type: string }
        time: { type: string }
        weekday: { type: string }
        zone: { type: string }
        iso: { type: string }
      required: [date, time, weekday, zone, iso]
    builtin: sys.date

  run:
    description: Run any program with arguments and no shell; only when nothing else fits
    effect: unknown
    inputs:
      program: { type: string, format: program }
      args: { type: array, items: { type: string }, default: [], raw: true }
    output: { type: string }
    exec:
      argv: ["${{ inputs.program }}", "${{ inputs.args }}"]
