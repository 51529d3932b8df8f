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

  user:
    description: The name of the logged-in user, with their ids, home folder and shell
    effect: read
    examples: [whoami, who am I, who am I logged in as, which user am I, what is my username, the current user]
    output:
      type: object
      properties:
        name: { type: [string, "null"], description: Null if the system has no name for this id }
        uid: { type: integer }
        gid: { type: integer }
        home: { type: string }
        shell: { type: [string, "null"] }
      required: [name, uid, gid, home, shell]
    builtin: sys.user

  host:
    description: This machine's hostname, operating system, kernel, architecture and processors
    effect: read
    examples:
      - what is the hostname
      - what is my hostname
      - uname
      - uname -a
      - which operating system is this
      - which os is this
      - what is the kernel version
      - show the system information
    output:
      type: object
      properties:
        name: { type: string }
        system: { type: string, description: Such as Linux or Darwin }
        distribution: { type: [string, "null"], description: Such as Ubuntu 24.04 }
        kernel: { type: string }
        architecture: { type: string }
        cpus: { type: integer }
      required: [name, system, distribution, kernel, architecture, cpus]
    builtin: sys.host

  uptime:
    description: How long since this machine booted, and its load average
    effect: read
    examples:
      - what is the uptime
      - show the system uptime
      - how long has this machine been up
      - how long has the system been up
      - what is the load average
    output:
      type: object
      properties:
        seconds: { type: integer }
        since: { type: string, format: date-time }
        load: { type: array, items: { type: number }, description: "Over the last 1, 5 and 15 minutes" }
      required: [seconds, since, load]
    builtin: sys.uptime

  addresses:
    description: The IP and MAC addresses of this machine's network interfaces; not its public address
    effect: read
    examples:
      - what is my ip address
      - what is my local ip address
      - what is my ip
      - list the ip addresses
      - list the network interfaces
      - ifconfig
    inputs:
      family: { type: string, enum: [ipv4, ipv6], optional: true }
    output:
      type: array
      items:
        type: object
        properties:
          interface: { type: string }
          address: { type: string }
          family: { type: string, enum: [ipv4, ipv6] }
          cidr: { type: [string, "null"] }
          mac: { type: string }
          loopback: { type: boolean }
        required: [interface, address, family, cidr, mac, loopback]
    builtin: sys.addresses

  which:
    description: Whether a program is installed, and its path, without running it
    effect: read
    examples: ["is {program} installed", "where is {program} installed", "where is the {program} executable"]
    inputs:
      program: { type: string, pattern: '^[^/\s]+$', description: A name to look for on PATH }
    output:
      type: object
      properties:
        installed: { type: boolean }
        path: { type: [string, "null"] }
      required: [installed, path]
    builtin: sys.which

  # Nothing says what a program does with --version, so this is no read.
  version:
    description: Run an installed program to ask for its version
    summary: Run ${{ inputs.program }} to ask for its version
    effect: unknown
    idempotent: true
    timeout: 30s
    examples: ["which version of {program} is installed"]
    inputs:
      program: { type: string, format: program }
    output:
      type: object
      properties:
        version: { type: [string, "null"], description: The first number with a dot that it printed }
        text: { type: string }
      required: [version, text]
    exec:
      argv:
        - ${{ inputs.program }}
        - >-
          ${{ /(^|\/)(go|openssl|helm|zig)$/.test(inputs.program) ? 'version'
          : /(^|\/)(java|ffmpeg)$/.test(inputs.program) ? '-version'
          : /(^|\/)(ssh|tmux)$/.test(inputs.program) ? '-V' : '--version' }}
    select:
      version: ${{ (result || stderr).match(/\d+(\.\d+)+[\w+-]*(\.\d+)?/)?.[0] ?? null }}
      text: ${{ result || stderr }}

  run:
    description: Run any program with arguments and no shell; only when nothing else fits
    effect: unknown
    inputs:
      program: { type: string, format: program }
      args: { type: array, items: { type: string }, default: [], raw: true }
      cwd: { type: string, format: path, kind: folder, optional: true, description: The folder to run it in }
      env:
        type: object
        propertyNames: { pattern: '^[A-Za-z_]\w*$' }
        additionalProperties: { type: [string, number, boolean] }
        optional: true
        description: Environment variables to add
      stdin: { optional: true, description: "Its input: text as it is, any other value as JSON" }
      ok_codes:
        type: array
        items: { type: integer, minimum: 0, maximum: 255 }
        minItems: 1
        optional: true
        description: The exit codes that mean success; by default only 0
    output: { type: string }
    exec:
      argv: ["${{ inputs.program }}", "${{ inputs.args }}"]
      cwd: ${{ inputs.cwd }}
      env_from: ${{ inputs.env }}
      stdin: ${{ inputs.stdin }}
      ok_codes: ${{ inputs.ok_codes }}
