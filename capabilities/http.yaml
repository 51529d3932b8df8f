namespace: http
description: Requests to any address
capabilities:
  get:
    description: Fetch a URL and give its body
    effect: read
    examples:
      [
        "fetch {url}",
        "get {url}",
        "fetch the json from {url}",
        "fetch the page at {url}",
        "curl {url}",
        "hit {url}",
        "request {url}",
        "make a GET request to {url}",
        "call {url}",
        "what does {url} return",
      ]
    inputs:
      url: &url { type: string, format: uri }
    output: {}
    http: { url: "${{ inputs.url }}" }

  check:
    description: Whether a URL answers, with its status and time
    effect: read
    examples:
      [
        "is {url} up",
        "check whether {url} is up",
        "the status of {url}",
        "the status code of {url}",
        "ping {url}",
        "is {url} reachable",
        "is {url} running",
        "is {url} working",
        "is {url} down",
      ]
    inputs:
      url: *url
      seconds: { type: number, exclusiveMinimum: 0, default: 10, description: How long to wait }
    output:
      type: object
      properties:
        url: { type: string }
        ok: { type: boolean }
        status: { type: [integer, "null"] }
        ms: { type: integer }
        error: { type: [string, "null"] }
      required: [url, ok, status, ms, error]
    builtin: http.check

  request:
    description: Send a POST, PUT, PATCH or DELETE request
    summary: Send a ${{ inputs.method }} request
    effect: write
    examples:
      - { say: "post {body} to {url}", with: { method: POST } }
    inputs:
      url: *url
      method: { type: string, enum: [POST, PUT, PATCH, DELETE], default: POST, raises: { DELETE: destructive } }
      headers: { type: object, additionalProperties: { type: string }, optional: true }
      body: { optional: true, description: "Text as it is, anything else as JSON" }
    output: {}
    http:
      method: ${{ inputs.method }}
      url: ${{ inputs.url }}
      headers: ${{ inputs.headers }}
      body: ${{ inputs.body }}

  download:
    description: Download a URL to a new file
    effect: write
    examples:
      [
        "download {url}",
        "wget {url}",
        "download the file at {url}",
        "download the file from {url}",
        "download {url} to {path}",
        "download {url} as {path}",
        "download {url} and save it as {path}",
        "download {url} and save it to {path}",
        "save {url} to {path}",
        "save {url} as {path}",
      ]
    inputs:
      url: *url
      path: { type: string, format: path, optional: true, description: By default the URL's file name }
      overwrite: { type: boolean, default: false, raises: destructive }
    output:
      type: object
      properties: { path: { type: string, format: path }, size: { type: integer, format: bytes } }
      required: [path, size]
    builtin: http.download
