namespace: desktop
description: The windows, mouse, keyboard, clipboard and screen of an X11 desktop
requires: { program: xdotool, install: &install "sudo apt install xdotool wmctrl xclip maim" }
# There is one mouse and one keyboard.
limits: { concurrency: 1 }
timeout: 2m

capabilities:
  window.list:
    description: List the open windows
    effect: read
    requires: &wmctrl { program: wmctrl, install: *install }
    examples: [list the open windows, which windows are open]
    output:
      type: array
      items:
        type: object
        properties:
          id: { type: string }
          title: { type: string }
          pid: { type: integer }
          x: { type: integer }
          y: { type: integer }
          width: { type: integer }
          height: { type: integer }
    exec: { argv: [wmctrl, -u, -l, -p, -G], parse: lines }
    # The columns are the id, the workspace, the process, the four of its place, the host and the title.
    select: >-
      ${{ result.map(line => line.match(/^(0x\w+) +\S+ +(\d+) +(-?\d+) +(-?\d+) +(\d+) +(\d+) +\S+ ?(.*)$/)).filter(f => f)
      .map(f => ({ id: f[1], title: f[7], pid: Number(f[2]), x: Number(f[3]), y: Number(f[4]), width: Number(f[5]), height: Number(f[6]) })) }}

  window.focus:
    description: Bring a window to the front, so that it gets what is typed
    summary: Bring the window ${{ inputs.id }} to the front
    effect: write
    idempotent: true
    timeout: 20s
    examples: ["focus window {id}"]
    inputs:
      id: &id { type: string, pattern: "^0x[0-9a-fA-F]+$", description: From `desktop.window.list` }
    output: &done { type: "null" }
    exec: { argv: [xdotool, windowactivate, --sync, "${{ inputs.id }}"] }
    select: ${{ null }}

  window.close:
    description: Ask a window to close, as its close button does
    summary: Close the window ${{ inputs.id }}
    effect: destructive
    requires: *wmctrl
    examples: ["close window {id}"]
    inputs: { id: *id }
    output: *done
    exec: { argv: [wmctrl, -i, -c, "${{ inputs.id }}"] }
    select: ${{ null }}

  # What a click or a key does is up to the program that gets it, so these have no effect of their own.
  click:
    description: Click the mouse at a point of the screen, or of a window
    inputs:
      x: { type: integer, minimum: 0 }
      y: { type: integer, minimum: 0 }
      window:
        { type: string, pattern: "^0x[0-9a-fA-F]+$", optional: true, description: Count from this window's corner }
      button: { type: string, enum: [left, middle, right], default: left }
      double: { type: boolean, default: false }
    output: *done
    exec:
      argv:
        - xdotool
        - mousemove
        - { flag: --window, value: "${{ inputs.window }}" }
        - ${{ inputs.x }}
        - ${{ inputs.y }}
        - click
        - { flag: --repeat, value: "${{ inputs.double ? 2 : 1 }}" }
        - ${{ ['left', 'middle', 'right'].indexOf(inputs.button) + 1 }}
    select: ${{ null }}

  type:
    description: Type text into the window in front
    examples: ["type {text} on the keyboard"]
    inputs: { text: { type: string } }
    output: *done
    # On stdin, the text is in no list of processes, and none of it is read as one of xdotool's commands.
    exec:
      { argv: [xdotool, type, --clearmodifiers, --file, "-"], stdin: "${{ inputs.text }}", env: { LC_ALL: C.UTF-8 } }
    select: ${{ null }}

  press:
    description: Press a key or a keyboard shortcut in the window in front
    examples: ["press the key {key}"]
    inputs:
      key:
        type: string
        pattern: '^(\w+\+)*\w+$'
        description: Such as Return, Escape or ctrl+s
    output: *done
    exec: { argv: [xdotool, key, --clearmodifiers, "${{ inputs.key }}"] }
    # xdotool only warns of a key that it does not know.
    select: "${{ stderr ? fail(stderr.split('\\n')[0]) : null }}"

  # The clipboard and the screen often show passwords. These are not called reads, so that they ask.
  clipboard.read:
    description: The text on the clipboard
    effect: write
    idempotent: true
    requires: &xclip { program: xclip, install: *install }
    examples: [show the clipboard, what is on the clipboard]
    output: { type: string }
    exec: { argv: [xclip, -selection, clipboard, -out], parse: verbatim }

  clipboard.write:
    description: Copy text to the clipboard
    effect: write
    idempotent: true
    requires: *xclip
    examples: ["copy {text} to the clipboard"]
    inputs: { text: { type: string, format: text } }
    output: *done
    exec: { argv: [xclip, -selection, clipboard, -in], stdin: "${{ inputs.text }}" }
    select: ${{ null }}

  screenshot:
    description: Save a picture of the screen as a PNG file
    requires: &maim { program: maim, install: *install }
    examples: [take a screenshot, "save a screenshot to {path}"]
    inputs:
      path: { type: string, format: path, extensions: [png], default: screen.png }
    output: { type: object, properties: { path: { type: string }, size: { type: integer } } }
    steps:
      - { id: picture, use: desktop.picture }
      - { id: save, use: fs.write, with: { path: "${{ inputs.path }}", content: "${{ steps.picture.output }}" } }

  picture:
    description: A picture of the screen
    effect: write
    idempotent: true
    hidden: true
    requires: *maim
    exec: { argv: [maim, --format=png], parse: binary }
