namespace: web
description: Web pages as text
capabilities:
  extract:
    description: Read a web page or article as Markdown, with its title and without menus or scripts
    effect: read
    examples: ["read the page {url}", "get {url} as markdown", "extract the article at {url}"]
    inputs:
      url: { type: string, format: uri }
      selector: { type: string, optional: true, description: "A CSS selector for the parts to keep, such as body" }
    output:
      type: object
      properties:
        url: { type: string, description: After redirects }
        title: { type: string }
        markdown: { type: string }
    timeout: 60s
    builtin: web.extract
