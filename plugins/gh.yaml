namespace: gh
description: GitHub issues, pull requests, workflow runs and releases
requires: { program: gh, install: "https://cli.github.com" }
passthrough: [gh]

capabilities:
  issue.list:
    description: List issues, newest first
    effect: read
    examples:
      [
        "list {state} issues",
        "list the issues in {repo}",
        "list issues labelled {labels}",
        "issues assigned to {assignee}",
      ]
    inputs:
      # With no host in it, so that a read reaches only the GitHub that gh is logged in to.
      repo:
        &repo {
          type: string,
          pattern: '^[\w.-]+/[\w.-]+$',
          optional: true,
          description: "OWNER/NAME; by default that of the working folder",
        }
      state: { type: string, enum: [open, closed, all], default: open }
      labels: &names { type: array, items: { type: string }, optional: true }
      assignee: &login { type: string, optional: true, description: "A login, or @me" }
      author: *login
      search: &text { type: string, optional: true }
      limit: &limit { type: integer, default: 30, minimum: 1 }
    output:
      type: array
      items: &issue
        type: object
        properties:
          number: { type: integer }
          title: { type: string }
          state: { type: string, enum: [open, closed] }
          author: { type: [string, "null"] }
          labels: &strings { type: array, items: { type: string } }
          assignees: *strings
          body: { type: string }
          created_at: &time { type: string, format: date-time }
          url: { type: string }
    exec:
      argv:
        - gh
        - issue
        - list
        - &issue-fields --json=number,title,state,author,labels,assignees,body,createdAt,url
        - &in-repo { flag: --repo, value: "${{ inputs.repo }}" }
        - &by-state { flag: --state, value: "${{ inputs.state }}" }
        - &by-label { flag: --label, value: "${{ inputs.labels }}" }
        - { flag: --assignee, value: "${{ inputs.assignee }}" }
        - &by-author { flag: --author, value: "${{ inputs.author }}" }
        - &by-search { flag: --search, value: "${{ inputs.search }}" }
        - &at-most { flag: --limit, value: "${{ inputs.limit }}" }
      parse: json
      env: &env { GH_NO_UPDATE_NOTIFIER: "1" }
    select: >-
      ${{ result.map(i => ({ number: i.number, title: i.title, state: i.state.toLowerCase(), author: i.author?.login ?? null,
        labels: i.labels.map(l => l.name), assignees: i.assignees.map(a => a.login), body: i.body, created_at: i.createdAt, url: i.url })) }}

  issue.view:
    description: Show one issue
    effect: read
    examples: ["show issue {number}", "show issue {number} in {repo}"]
    inputs: { number: &number { type: integer, minimum: 1 }, repo: *repo }
    output: *issue
    exec: { argv: [gh, issue, view, "${{ inputs.number }}", *issue-fields, *in-repo], parse: json, env: *env }
    select: >-
      ${{ ({ number: result.number, title: result.title, state: result.state.toLowerCase(), author: result.author?.login ?? null,
        labels: result.labels.map(l => l.name), assignees: result.assignees.map(a => a.login), body: result.body,
        created_at: result.createdAt, url: result.url }) }}

  issue.create:
    description: Open an issue
    effect: write
    examples: ["open an issue titled {title}", "create an issue in {repo} titled {title}"]
    inputs:
      {
        title: { type: string },
        body: &body { type: string, default: "" },
        labels: *names,
        assignees: *names,
        repo: *repo,
      }
    output: &created { type: object, properties: { number: { type: integer }, url: { type: string } } }
    exec:
      argv:
        [
          gh,
          issue,
          create,
          *in-repo,
          &titled { flag: --title, value: "${{ inputs.title }}" },
          &with-body { flag: --body, value: "${{ inputs.body }}" },
          *by-label,
          { flag: --assignee, value: "${{ inputs.assignees }}" },
        ]
      parse: lines
      env: *env
    select: &address "${{ ({ number: Number(result.last().split('/').last()), url: result.last() }) }}"

  issue.comment:
    description: Comment on an issue or a pull request
    effect: write
    examples: ["comment {body} on issue {number}"]
    inputs: { number: *number, body: { type: string }, repo: *repo }
    output: { type: string, description: The comment's address }
    exec: { argv: [gh, issue, comment, "${{ inputs.number }}", *in-repo, *with-body], env: *env }

  issue.label:
    description: Add labels to an issue, or take them off
    effect: write
    idempotent: true
    examples: ["label issue {number} as {add}"]
    inputs: { number: *number, add: *names, remove: *names, repo: *repo }
    output: { type: string, description: The issue's address }
    exec:
      argv:
        [
          gh,
          issue,
          edit,
          "${{ inputs.number }}",
          *in-repo,
          { flag: --add-label, value: "${{ inputs.add }}" },
          { flag: --remove-label, value: "${{ inputs.remove }}" },
        ]
      env: *env

  issue.close:
    description: Close an issue
    effect: write
    examples: ["close issue {number}"]
    inputs:
      {
        number: *number,
        reason: { type: string, enum: [completed, not planned], optional: true },
        comment: *text,
        repo: *repo,
      }
    output: { type: string }
    exec:
      argv:
        [
          gh,
          issue,
          close,
          "${{ inputs.number }}",
          *in-repo,
          { flag: --reason, value: "${{ inputs.reason }}" },
          { flag: --comment, value: "${{ inputs.comment }}" },
        ]
      env: *env
    select: &said ${{ stderr }}

  pr.list:
    description: List pull requests, newest first
    effect: read
    examples: ["list {state} pull requests", "list the pull requests in {repo}", "pull requests by {author}"]
    inputs:
      {
        repo: *repo,
        state: { type: string, enum: [open, closed, merged, all], default: open },
        labels: *names,
        author: *login,
        search: *text,
        limit: *limit,
      }
    output:
      type: array
      items:
        type: object
        properties:
          number: { type: integer }
          title: { type: string }
          state: { type: string, enum: [open, closed, merged] }
          author: { type: [string, "null"] }
          draft: { type: boolean }
          head: { type: string }
          base: { type: string }
          labels: *strings
          created_at: *time
          url: { type: string }
    exec:
      argv:
        [
          gh,
          pr,
          list,
          "--json=number,title,state,author,isDraft,headRefName,baseRefName,labels,createdAt,url",
          *in-repo,
          *by-state,
          *by-label,
          *by-author,
          *by-search,
          *at-most,
        ]
      parse: json
      env: *env
    select: >-
      ${{ result.map(p => ({ number: p.number, title: p.title, state: p.state.toLowerCase(), author: p.author?.login ?? null, draft: p.isDraft,
        head: p.headRefName, base: p.baseRefName, labels: p.labels.map(l => l.name), created_at: p.createdAt, url: p.url })) }}

  pr.diff:
    description: Show the changes of a pull request
    effect: read
    examples: ["show the diff of pull request {number}"]
    inputs: { number: *number, repo: *repo }
    output: { type: string }
    exec: { argv: [gh, pr, diff, "${{ inputs.number }}", --color=never, *in-repo], env: *env }

  pr.create:
    description: Open a pull request from a branch that is already pushed
    effect: write
    examples: ["open a pull request titled {title}"]
    inputs:
      {
        title: { type: string },
        body: *body,
        base: *text,
        head: *text,
        draft: &switch { type: boolean, optional: true },
        repo: *repo,
      }
    output: *created
    exec:
      argv:
        [
          gh,
          pr,
          create,
          *in-repo,
          *titled,
          *with-body,
          { flag: --base, value: "${{ inputs.base }}" },
          { flag: --head, value: "${{ inputs.head }}" },
          { flag: --draft, value: "${{ inputs.draft }}" },
        ]
      parse: lines
      env: *env
    select: *address

  pr.merge:
    description: Merge a pull request
    effect: destructive
    examples: ["merge pull request {number}"]
    inputs:
      {
        number: *number,
        method: { type: string, enum: [merge, squash, rebase], default: merge },
        delete_branch: *switch,
        repo: *repo,
      }
    output: { type: string }
    exec:
      argv:
        [
          gh,
          pr,
          merge,
          "${{ inputs.number }}",
          "--${{ inputs.method }}",
          *in-repo,
          { flag: --delete-branch, value: "${{ inputs.delete_branch }}" },
        ]
      env: *env
    select: *said

  run.list:
    description: List GitHub Actions workflow runs, newest first
    # Older versions have no --status.
    requires: { program: gh, version: "2.28", install: "https://cli.github.com" }
    effect: read
    examples:
      [
        list workflow runs,
        "list the workflow runs on {branch}",
        { say: which workflow runs failed, with: { status: failure } },
      ]
    inputs:
      repo: *repo
      branch: *text
      workflow: *text
      status: { type: string, enum: [queued, in_progress, completed, success, failure, cancelled], optional: true }
      limit: *limit
    output:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          workflow: { type: string }
          title: { type: string }
          branch: { type: string }
          status: { type: string }
          conclusion: { type: string, description: Empty until the run ends }
          created_at: *time
          url: { type: string }
    exec:
      argv:
        [
          gh,
          run,
          list,
          "--json=databaseId,workflowName,displayTitle,headBranch,status,conclusion,createdAt,url",
          *in-repo,
          *at-most,
          { flag: --branch, value: "${{ inputs.branch }}" },
          { flag: --workflow, value: "${{ inputs.workflow }}" },
          { flag: --status, value: "${{ inputs.status }}" },
        ]
      parse: json
      env: *env
    select: >-
      ${{ result.map(r => ({ id: r.databaseId, workflow: r.workflowName, title: r.displayTitle, branch: r.headBranch, status: r.status,
        conclusion: r.conclusion, created_at: r.createdAt, url: r.url })) }}

  run.rerun:
    description: Run the failed jobs of a workflow run again
    effect: write
    examples: ["rerun workflow run {id}"]
    inputs: { id: *number, repo: *repo }
    output: { type: string }
    exec: { argv: [gh, run, rerun, "${{ inputs.id }}", --failed, *in-repo], env: *env }

  release.list:
    description: List releases, newest first
    effect: read
    # Older versions have no --json here.
    requires: { program: gh, version: "2.43", install: "https://cli.github.com" }
    examples: [list the GitHub releases, "list the releases of {repo}"]
    inputs: { repo: *repo, limit: *limit }
    output:
      type: array
      items:
        type: object
        properties:
          {
            tag: { type: string },
            name: { type: string },
            draft: { type: boolean },
            prerelease: { type: boolean },
            published_at: *time,
          }
    exec:
      {
        argv: [gh, release, list, "--json=tagName,name,isDraft,isPrerelease,publishedAt", *in-repo, *at-most],
        parse: json,
        env: *env,
      }
    select: "${{ result.map(r => ({ tag: r.tagName, name: r.name, draft: r.isDraft, prerelease: r.isPrerelease, published_at: r.publishedAt })) }}"
