namespace: browser
description: Web pages in Chrome or Chromium, through Playwright's MCP server, with a profile that keeps a sign-in
requires: { program: npx, install: "https://nodejs.org/en/download, and Chrome or Chromium" }
# The steps of a job share one page.
limits: { concurrency: 1 }

capabilities:
  # The page is fetched with the profile's cookies and runs its scripts, so this asks.
  open:
    description: Open a web page in the browser, for the later steps of the plan
    summary: Open ${{ inputs.url }} in the browser
    effect: write
    idempotent: true
    examples: ["open {url} in the browser"]
    inputs:
      url: &url { type: string, format: uri, pattern: "^https?://" }
    output:
      type: object
      properties: { url: { type: [string, "null"] }, title: { type: [string, "null"] } }
    mcp:
      server: &server
        command: npx
        # From the user's own folder, so that no project can put a package of its own in the server's place.
        cwd: "~"
        env: { npm_config_update_notifier: "false" }
        args:
          - --yes
          - --prefer-offline
          - --package=@playwright/mcp@0.0.88
          - --call
          - |
            folder="${BEHEST_HOME:-$HOME/.behest}/browser"
            program="${BEHEST_BROWSER:-$(command -v google-chrome || command -v chromium || command -v chromium-browser)}"
            [ "$(id -u)" = 0 ] && as_root=--no-sandbox
            exec playwright-mcp --headless ${program:+--executable-path "$program"} $as_root --user-data-dir "$folder/profile" \
              --output-dir "$folder/output" --output-max-size 50000000 --codegen none --snapshot-mode none --no-webmcp
      tool: browser_navigate
    select:
      url: "${{ result.match(/(?:^|\\n)- Page URL: (.*)/)?.[1] ?? null }}"
      title: "${{ result.match(/(?:^|\\n)- Page Title: (.*)/)?.[1] ?? null }}"

  read:
    description: Open a web page in the browser, signed in and with its scripts run, and give its text
    examples: ["read {url} in the browser"]
    inputs: { url: *url }
    output: { type: string }
    steps:
      - { id: open, use: browser.open, with: { url: "${{ inputs.url }}" } }
      - { id: text, use: browser.text, after: [open] }

  text:
    description: The visible text of the open page, or of one element
    effect: read
    inputs:
      target: { type: string, default: body, description: "A CSS selector, or a ref from `browser.snapshot`" }
    output: { type: string }
    steps:
      - { id: text, use: browser.inner-text, with: { target: "${{ inputs.target }}" } }

  inner-text:
    description: The server's tool for scripts, held to the one script that reads an element's text
    effect: read
    hidden: true
    inputs:
      target: { type: string }
      function: { type: string, enum: [&script "element => [element.innerText]"], default: *script }
      format: { type: string, enum: [json], default: json }
    output: { type: string }
    mcp: { server: *server, tool: browser_evaluate }
    select: ${{ JSON.parse(result.split('### Result\n').slice(1).join('### Result\n').split('\n###')[0])[0] }}

  snapshot:
    description: An outline of the open page, with a ref for each link, button and field
    effect: read
    output: { type: string }
    mcp: { server: *server, tool: browser_snapshot }

  # What a click or a key does is up to the page, so these have no effect of their own.
  click:
    description: Click a link, a button or another element of the open page
    summary: Click ${{ inputs.target }} in the browser
    inputs:
      target: &target { type: string, description: "A CSS selector, or a ref from `browser.snapshot`" }
    output: &done { type: "null" }
    mcp: { server: *server, tool: browser_click }
    select: ${{ null }}

  type:
    description: Fill in a field of the open page
    inputs:
      target: *target
      text: { type: string }
      submit: { type: boolean, default: false, description: Press Enter afterwards }
    output: *done
    mcp: { server: *server, tool: browser_type }
    select: ${{ null }}

  choose:
    description: Choose options in a drop-down list of the open page
    inputs: { target: *target, values: { type: array, items: { type: string }, minItems: 1 } }
    output: *done
    mcp: { server: *server, tool: browser_select_option }
    select: ${{ null }}

  press:
    description: Press a key in the open page
    inputs: { key: { type: string, description: "Such as Enter, Escape or ArrowDown" } }
    output: *done
    mcp: { server: *server, tool: browser_press_key }
    select: ${{ null }}

  wait:
    description: Wait until the open page shows a text
    effect: read
    inputs: { text: { type: string } }
    output: *done
    mcp: { server: *server, tool: browser_wait_for }
    select: ${{ null }}

  screenshot:
    description: Save a picture of a web page, or of the open one, as a PNG file
    examples: ["take a screenshot of {url}", "save a screenshot of {url} to {path}"]
    inputs:
      url: { type: string, format: uri, pattern: "^https?://", optional: true }
      path: { type: string, format: path, extensions: [png], default: page.png }
      full_page: { type: boolean, default: false }
    output: { type: object, properties: { path: { type: string }, size: { type: integer } } }
    steps:
      - { id: open, use: browser.open, for_each: "${{ inputs.url ? [inputs.url] : [] }}", with: { url: "${{ item }}" } }
      - { id: picture, use: browser.picture, after: [open], with: { fullPage: "${{ inputs.full_page }}" } }
      - {
          id: save,
          use: fs.write,
          with: { path: "${{ inputs.path }}", content: "${{ steps.picture.output.files[0].data }}" },
        }

  picture:
    description: A picture of the open page
    effect: read
    hidden: true
    inputs:
      fullPage: { type: boolean, default: false }
      scale: { type: string, enum: [css], default: css }
    mcp: { server: *server, tool: browser_take_screenshot }

  sign-in:
    description: Open a window on the browser's profile for you to sign in to a site; it ends when you close the window
    summary: Open ${{ inputs.url }} in a window, for you to sign in
    effect: write
    timeout: 30m
    examples: ["sign in to {url}", "log in to {url}"]
    inputs: { url: *url }
    output: *done
    exec:
      argv:
        - sh
        - -c
        # The two flags for the password store are Playwright's. Without them it could not read the cookies.
        - |
          program="${BEHEST_BROWSER:-$(command -v google-chrome || command -v chromium || command -v chromium-browser)}"
          [ "$(id -u)" = 0 ] && as_root=--no-sandbox
          exec "${program:-/Applications/Google Chrome.app/Contents/MacOS/Google Chrome}" $as_root --no-first-run \
            --disable-background-networking --disable-component-update --password-store=basic --use-mock-keychain \
            --user-data-dir="${BEHEST_HOME:-$HOME/.behest}/browser/profile" "$1"
        - sh
        - ${{ inputs.url }}
    select: ${{ null }}
