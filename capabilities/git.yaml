namespace: git
description: The git repository of the working folder
requires: { program: git, install: "https://git-scm.com/downloads" }
passthrough: [git]

# A read starts no program that the repository names. Those that need more than a flag for that are built-ins.
# A date with no time gets midnight, where git would take the present time of day.
capabilities:
  status:
    description: Uncommitted changes, one row a file
    effect: read
    examples:
      - what changed
      - what changed in the working tree
      - what has changed in the working directory
      - show uncommitted changes
      - show uncommitted files
      - show local changes
      - show pending changes
      - the state of this repository
      - what is uncommitted
      - which files changed
      - what have I changed
      - is the working tree clean
      - is the working tree dirty
      - is this repository clean
      - is this repository dirty
      - show the status
      - the status of the working tree
      - { say: list untracked files, with: { only: untracked } }
      - { say: which files are staged, with: { only: staged } }
      - { say: what is staged, with: { only: staged } }
      - { say: which files are unstaged, with: { only: unstaged } }
    inputs:
      path: &within { type: string, format: path, optional: true }
      only: { type: string, enum: [staged, unstaged, untracked], optional: true }
      from_root: &from_root { type: boolean, default: false, description: Give paths from the repository's root }
    output:
      type: array
      items:
        type: object
        properties:
          path: { type: string, format: path }
          status: { type: string, enum: [modified, added, deleted, renamed, untracked, conflicted] }
          staged: { type: boolean }
          unstaged: { type: boolean }
          from: &from { type: string, format: path, optional: true, description: The path before a rename }
        required: [path, status, staged, unstaged]
    builtin: git.status

  log:
    description: List commits (newest first)
    summary: >-
      List ${{ [inputs.limit && (inputs.oldest ? 'the first ' : 'the last ') + inputs.limit,
      (inputs.merges ? 'merge ' : '') + (inputs.limit === 1 ? 'commit' : 'commits'), inputs.ref && 'of ' + inputs.ref,
      inputs.base && 'not in ' + inputs.base, inputs.author && 'by ' + inputs.author,
      inputs.path && 'that changed ' + inputs.path, inputs.search && 'with "' + inputs.search + '" in the message',
      inputs.since && 'since ' + inputs.since, inputs.until && 'until ' + inputs.until].filter(part => part).join(' ') }}
    effect: read
    examples:
      - { say: "show the last {limit} commits", with: { limit: 10, oldest: false } }
      - list {limit} commits
      - the top {limit} commits
      - what changed since {since}
      - show the commit history
      - show the commit log
      - show the history
      - show the log
      - git log {limit}
      - git log -n {limit}
      - git log --oneline
      - what has {author} been working on
      - what did {author} work on
      - what did {author} change
      - { say: who made the last commit, with: { limit: 1, oldest: false } }
      - { say: show recent activity, with: { limit: 10, oldest: false } }
      - show the commit messages
      - commits by {author}
      - commits from {author}
      - commits made by {author}
      - commits {author} made
      - show {author}'s commits
      - what did {author} commit
      - what was committed
      - commits made since {since}
      - commits in {path}
      - commits to {path}
      - commits that changed {path}
      - commits that touched {path}
      - the history of {path}
      - commits on branch {ref}
      - commits on the {ref} branch
      - commits on {ref}
      - commits in {ref}
      - commits to {ref}
      - commits from {ref}
      - the history of {ref}
      - { say: commits newest first, with: { oldest: false } }
      - { say: commits oldest first, with: { oldest: true } }
      - commits since {base}
      - commits since tag {base}
      - what changed since {base}
      - { say: "the first {limit} commits", with: { limit: 10, oldest: true } }
      - { say: "the oldest {limit} commits", with: { limit: 10, oldest: true } }
      - commits mentioning {search}
      - commits about {search}
      - commits with {search} in the message
      - search commits for {search}
      - search commit messages for {search}
      - { say: show recent history, with: { limit: 10, oldest: false } }
      - { say: "who last changed {path}", with: { limit: 1, oldest: false } }
      - { say: list merge commits, with: { merges: true } }
    inputs:
      limit: &limit { type: integer, minimum: 1, optional: true }
      author: { type: string, format: author, optional: true, description: Part of a name or email }
      since: &moment
        type: string
        optional: true
        pattern: '^(\d{4}-(?!02-3|(0[469]|11)-31)(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]\d\d:\d\d.*)?|\d+ (minute|hour|day|week|month|year)s? ago)$'
        description: An ISO date or time, or such as "2 days ago"
      until: *moment
      path: *within
      ref: { type: string, format: revision, optional: true, description: "A branch, tag or range such as v1..HEAD" }
      base: { type: string, format: revision, optional: true, description: Only the commits that this one lacks }
      search: { type: string, optional: true, description: Text in the message }
      merges: { type: boolean, default: false, description: Only merges }
      oldest: { type: boolean, default: false, description: Start from the oldest }
    output: &commits
      type: array
      items:
        type: object
        properties:
          hash: { type: string }
          author: { type: string }
          email: { type: string }
          date: { type: string, format: date-time }
          subject: { type: string }
        required: [hash, author, email, date, subject]
    display: &history
      columns:
        - { header: hash, field: hash }
        - { header: date, field: date }
        - { header: author, field: author }
        - { header: subject, field: subject }
    exec:
      argv:
        - git
        - &literal { flag: --literal-pathspecs, value: "${{ !!inputs.path }}" }
        - log
        - --no-show-signature
        - --format=%h%x00%aN%x00%aE%x00%aI%x00%s
        # Git cuts the list before it reverses it.
        - { flag: --max-count, value: "${{ !inputs.oldest && inputs.limit }}" }
        - { flag: --reverse, value: "${{ inputs.oldest }}" }
        - { flag: -F, value: "${{ !!(inputs.author || inputs.search) }}" }
        - { flag: -i, value: "${{ !!(inputs.author || inputs.search) }}" }
        - { flag: --author, value: "${{ inputs.author }}" }
        - { flag: --grep, value: "${{ inputs.search }}" }
        - &since {
            flag: --since,
            value: "${{ inputs.since && inputs.since.length == 10 && inputs.since.includes('-') ? inputs.since + 'T00:00:00' : inputs.since }}",
          }
        - &until {
            flag: --until,
            value: "${{ inputs.until && inputs.until.length == 10 && inputs.until.includes('-') ? inputs.until + 'T00:00:00' : inputs.until }}",
          }
        - { flag: --merges, value: "${{ inputs.merges }}" }
        # A repository with no commits has no HEAD yet.
        - { flag: --ignore-missing, value: "${{ !inputs.ref && !inputs.base }}" }
        - "${{ inputs.ref || 'HEAD' }}"
        - "${{ inputs.base ? '^' + inputs.base : null }}"
        - --
        - "${{ inputs.path }}"
      # A partial clone would fetch what it lacks, through whatever ssh command or helper it names.
      env: &offline { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: none }
      parse: lines
    select: >-
      ${{ result.slice(0, inputs.limit ?? result.length).map(line => line.split('\u0000')).map(f => ({ hash: f[0], author: f[1], email: f[2], date: f[3], subject: f[4] })) }}

  user:
    description: The email that git commits under here
    summary: Find the email that git commits under
    effect: read
    examples: [what is my git email]
    output: { type: string }
    exec:
      argv: [git, var, GIT_AUTHOR_IDENT]
    select: ${{ result.split('<')[1].split('>')[0] }}

  mine:
    description: List the user's own commits
    effect: read
    examples:
      - show my commits
      - { say: "show my last {limit} commits", with: { limit: 10 } }
      - what did I commit
      - commits by me
      - commits I made
    inputs: { limit: *limit, since: *moment, until: *moment }
    output: *commits
    display: *history
    steps:
      - { id: user, use: git.user }
      - id: commits
        use: git.log
        with:
          author: <${{ steps.user.output }}>
          limit: ${{ inputs.limit }}
          since: ${{ inputs.since }}
          until: ${{ inputs.until }}

  diff:
    description: The patch of uncommitted changes, or against a revision
    effect: read
    examples:
      - show the diff
      - show the diff of {path}
      - show the uncommitted diff
      - diff {path}
      - what changed in {path}
      - what is different in {path}
      - show uncommitted changes in {path}
      - show the changes to {path}
      - diff {ref}
      - diff {ref} {other}
      - diff against {ref}
      - diff with {ref}
      - the diff between {ref} and {other}
      - what changed between {ref} and {other}
      - the difference between {ref} and {other}
      - what is different between {ref} and {other}
      - compare {ref} with {other}
      - compare {ref} and {other}
      - diff against the {ref} branch
      - { say: show the staged diff, with: { staged: true } }
      - { say: show the diff of the staged files, with: { staged: true } }
      - { say: show staged changes, with: { staged: true } }
      - { say: git diff --staged, with: { staged: true } }
      - { say: git diff --cached, with: { staged: true } }
    inputs:
      path: *within
      staged: { type: boolean, default: false }
      ref: { type: string, format: revision, optional: true, description: A revision or range; by default HEAD }
      other:
        { type: string, format: revision, optional: true, description: A later revision; by default the working tree }
      from_root: *from_root
    output:
      type: object
      properties:
        files: &files
          type: array
          items:
            type: object
            properties:
              path: { type: string, format: path }
              added: { type: [integer, "null"], description: Null for a binary file }
              removed: { type: [integer, "null"] }
              from: *from
            required: [path, added, removed]
        patch: &patch { type: string, format: text }
      required: [files, patch]
    builtin: git.diff

  show:
    description: One commit with its message, files and patch
    effect: read
    examples:
      - show the last commit
      - show commit {ref}
      - what changed in the last commit
      - which files changed in the last commit
      - what changed in commit {ref}
      - show the diff of the last commit
      - show the diff of commit {ref}
      - show the details of commit {ref}
      - show the details of the last commit
      - show the last commit message
    inputs:
      ref: { type: string, format: revision, pattern: "^[^:]+$", default: HEAD }
      from_root: *from_root
    output:
      type: object
      properties:
        hash: { type: string }
        author: { type: string }
        date: { type: string, format: date-time }
        message: { type: string }
        files: *files
        patch: *patch
      required: [hash, author, date, message, files, patch]
    builtin: git.show

  blame:
    description: Who last changed each line of a file
    effect: read
    examples: ["blame {path}", "who wrote {path}", "who changed each line of {path}", "who wrote each line of {path}"]
    inputs:
      path: { type: string, format: path, kind: file }
    output:
      type: array
      items:
        type: object
        properties:
          line: { type: integer }
          hash: { type: string }
          author: { type: string }
          date: { type: string, format: date-time }
          text: { type: string }
        required: [line, hash, author, date, text]
    builtin: git.blame

  branch:
    description: The name of the current branch
    summary: Find the current branch
    effect: read
    examples:
      [
        which branch am I on,
        which branch are we on,
        which branch am I working on,
        which branch is active,
        show the current branch,
        what branch is this,
        which branch is checked out,
        the name of the current branch,
      ]
    output: { type: [string, "null"], description: Null when HEAD is detached }
    exec:
      argv: [git, branch, --show-current]
    select: ${{ result || null }}

  branches:
    description: List branches, most recently changed first
    summary: >-
      List the ${{ inputs.remote ? 'remote' : 'local' }} branches
    effect: read
    examples:
      - list the branches
      - list local branches
      - the branch list
      - list the branch names
      - which branches exist
      - { say: list remote branches, with: { remote: true } }
    inputs:
      remote: { type: boolean, default: false, description: Those of the remotes }
    output:
      type: array
      items:
        type: object
        properties:
          name: { type: string }
          current: { type: boolean }
          date: { type: string, format: date-time }
          subject: { type: string }
        required: [name, current, date, subject]
    exec:
      argv:
        - git
        - for-each-ref
        - --sort=-committerdate
        - --format=%(refname:lstrip=2)%00%(HEAD)%00%(committerdate:iso-strict)%00%(subject)
        - "${{ inputs.remote ? 'refs/remotes' : 'refs/heads' }}"
      env: *offline
      parse: lines
    select: >-
      ${{ result.map(line => line.split('\u0000')).map(f => ({ name: f[0], current: f[1] == '*', date: f[2], subject: f[3] })) }}

  tags:
    description: List tags, newest first
    summary: >-
      List the ${{ inputs.limit ? 'last ' + inputs.limit + ' ' : '' }}${{ inputs.limit === 1 ? 'tag' : 'tags' }}
    effect: read
    examples:
      - list the tags
      - which tags exist
      - list the tag names
      - the last {limit} tags
    inputs: { limit: *limit }
    output:
      type: array
      items:
        type: object
        properties: { name: { type: string }, date: { type: string, format: date-time }, subject: { type: string } }
        required: [name, date, subject]
    exec:
      argv:
        - git
        - for-each-ref
        - --sort=-version:refname
        - --sort=-creatordate
        - --format=%(refname:lstrip=2)%00%(creatordate:iso-strict)%00%(subject)
        - { flag: --count, value: "${{ inputs.limit }}" }
        - refs/tags
      env: *offline
      parse: lines
    select: >-
      ${{ result.map(line => line.split('\u0000')).map(f => ({ name: f[0], date: f[1], subject: f[2] })) }}

  remotes:
    description: List remotes
    effect: read
    examples: [list the remotes, show the remote urls]
    output:
      type: array
      items:
        type: object
        properties: { name: { type: string }, url: { type: string } }
        required: [name, url]
    builtin: git.remotes

  contributors:
    description: Authors with their number of commits, most first
    summary: Count each author's commits
    effect: read
    examples:
      - list the contributors
      - list the authors
      - rank the contributors by number of commits
      - the main contributors
      - which people have contributed
      - the top {limit} contributors
      - the top {limit} authors
      - the top {limit} committers
      - the {limit} most active contributors
      - who committed the most
      - who has the most commits
      - who made the most commits
      - who contributed the most
      - who committed
      - who contributed
      - who contributed to {path}
      - who worked on {path}
      - who changed {path}
      - who touched {path}
      - commits per author
      - count commits per author
      - count commits by author
    inputs: { limit: *limit, since: *moment, until: *moment, path: *within }
    output:
      type: array
      items:
        type: object
        properties: { author: { type: string }, commits: { type: integer } }
        required: [author, commits]
    exec:
      argv:
        [
          git,
          *literal,
          shortlog,
          --summary,
          --numbered,
          *since,
          *until,
          --ignore-missing,
          HEAD,
          --,
          "${{ inputs.path }}",
        ]
      env: *offline
      parse: lines
    select: >-
      ${{ result.slice(0, inputs.limit ?? result.length).map(line => line.split('\t')).map(f => ({ author: f[1], commits: Number(f[0]) })) }}

  add:
    description: Stage files for the next commit
    summary: >-
      Stage ${{ inputs.paths.includes('.') && inputs.paths.length == 1 ? 'every change under the working folder'
      : inputs.paths.slice(0, 5).join(', ') }}${{ inputs.paths.length > 5 ? ' and ' + (inputs.paths.length - 5) + ' more' : '' }}
    effect: write
    idempotent: true
    examples:
      - stage {paths}
      - git add {paths}
      - add {paths} to git
      - add {paths} to the staging area
      - { say: stage everything, with: { paths: [.] } }
      - { say: stage all changes, with: { paths: [.] } }
      - { say: stage all files, with: { paths: [.] } }
    inputs:
      paths: { type: array, items: { type: string, format: path }, minItems: 1 }
    output:
      type: object
      properties: { paths: { type: array, items: { type: string } } }
      required: [paths]
    exec:
      argv: [git, --literal-pathspecs, add, --, "${{ inputs.paths }}"]
    select: { paths: "${{ inputs.paths }}" }

  ignore:
    description: Add a path or a pattern to the working folder's .gitignore
    effect: write
    examples:
      [
        "add {path} to .gitignore",
        "add {path} to gitignore",
        "append {path} to .gitignore",
        "gitignore {path}",
        "git ignore {path}",
      ]
    inputs:
      path: { type: string, format: path }
    output: { type: object }
    steps:
      # A name such as a[1].txt or !a.txt also reads as a pattern. If there is such a file, that file is meant.
      - id: file
        if: ${{ /^!|[[\\]| $/.test(inputs.path) }}
        use: fs.info
        with: { path: "${{ inputs.path }}" }
        on_error: continue
      - id: line
        value: >-
          ${{ steps.file.output ? inputs.path.replace(/^!|[[\\*?]| $/g, '\\$&') : inputs.path }}
      - id: append
        use: fs.append
        with:
          path: .gitignore
          content: ${{ steps.line.output.replace(/^#/, '\\#').replace(/^\.\//, '/') }}

  commit:
    description: Commit what is staged
    summary: >-
      Commit ${{ inputs.all ? 'what is staged and every change to a tracked file' : 'what is staged' }},
      as "${{ inputs.message.split('\n')[0] }}"
    effect: write
    examples:
      - commit with message {message}
      - commit with {message}
      - commit them with message {message}
      - commit them as {message}
      - commit {message}
      - { say: "commit -am {message}", with: { all: true } }
      - commit as {message}
      - commit the staged changes with message {message}
      - commit the staged files with message {message}
      - commit the staged files as {message}
      - commit the staged changes as {message}
      - make a commit with message {message}
      - { say: "commit all tracked changes with message {message}", with: { all: true } }
    inputs:
      message: { type: string, minLength: 1 }
      all: { type: boolean, default: false, description: Also the unstaged changes of tracked files }
    output: &committed
      type: object
      properties: { hash: { type: string }, message: { type: string } }
      required: [hash, message]
    exec:
      argv:
        [git, commit, { flag: --all, value: "${{ inputs.all }}" }, { flag: --message, value: "${{ inputs.message }}" }]
    select:
      hash: ${{ result.split('] ')[0].split(' ').slice(-1)[0] }}
      message: ${{ inputs.message }}

  commit-all:
    description: Stage every change under the working folder and commit
    effect: write
    examples:
      - commit everything with message {message}
      - commit everything with {message}
      - commit everything as {message}
      - commit all changes with message {message}
      - commit all changes as {message}
      - commit all files with message {message}
    inputs:
      message: { type: string, minLength: 1 }
    output: *committed
    steps:
      - { id: add, use: git.add, with: { paths: [.] } }
      - { id: commit, use: git.commit, needs: [add], with: { message: "${{ inputs.message }}" } }

  create-branch:
    description: Create a branch without switching to it
    summary: >-
      Create the branch ${{ inputs.branch }} at ${{ inputs.from ?? 'the current commit' }}, without switching to it
    effect: write
    examples:
      - create a branch called {branch}
      - new branch {branch}
      - create a new branch {branch}
      - create a branch {branch} from {from}
      - create a branch {branch} off {from}
      - create a {branch} branch
      - start a branch called {branch}
      - start a new branch called {branch}
    inputs:
      branch: &name { type: string, pattern: '^[^\s:+][^\s:]*$' }
      from: { type: string, format: revision, optional: true }
    output: &branch
      type: object
      properties: { branch: { type: string } }
      required: [branch]
    exec:
      argv: [git, branch, "${{ inputs.branch }}", "${{ inputs.from }}"]
    select: { branch: "${{ inputs.branch }}" }

  switch:
    description: Switch to a branch
    summary: >-
      ${{ inputs.create ? 'Create and switch' : 'Switch' }} to the branch ${{ inputs.branch }}
    effect: write
    examples:
      - switch to {branch}
      - switch to branch {branch}
      - switch to the {branch} branch
      - go to the {branch} branch
      - go to branch {branch}
      - change to the {branch} branch
      - { say: "create and switch to a branch called {branch}", with: { create: true } }
      - { say: "create and checkout a branch called {branch}", with: { create: true } }
      - checkout {branch}
      - check {branch} out
      - checkout branch {branch}
      - { say: "checkout -b {branch}", with: { create: true } }
      - { say: "switch -c {branch}", with: { create: true } }
      - checkout the {branch} branch
      - { say: "switch to a new branch called {branch}", with: { create: true } }
      - { say: "checkout a new branch called {branch}", with: { create: true } }
    inputs:
      branch: { type: string, format: revision, pattern: '^[^\s:+][^\s:]*$' }
      create: { type: boolean, default: false }
    output: *branch
    exec:
      argv:
        [git, switch, --no-overwrite-ignore, { flag: --create, value: "${{ inputs.create }}" }, "${{ inputs.branch }}"]
    select: { branch: "${{ inputs.branch }}" }

  tag:
    description: Tag a commit
    summary: >-
      Tag ${{ inputs.ref ?? 'the current commit' }} as ${{ inputs.tag }}
    effect: write
    examples:
      - create a tag called {tag}
      - add a tag called {tag}
      - create a new tag {tag}
      - tag this commit as {tag}
      - tag the current commit as {tag}
      - tag the last commit as {tag}
      - tag as {tag}
      - tag this as {tag}
      - tag {tag}
    inputs:
      tag: *name
      name: { type: string, optional: true, alias_of: tag, description: Another name for `tag` }
      message: { type: string, optional: true }
      ref: { type: string, format: revision, optional: true }
    output:
      type: object
      properties: { tag: { type: string } }
      required: [tag]
    exec:
      argv: [git, tag, { flag: --message, value: "${{ inputs.message }}" }, "${{ inputs.tag }}", "${{ inputs.ref }}"]
    select: { tag: "${{ inputs.tag }}" }

  push:
    description: Push a branch or tag to a remote, never by force
    summary: >-
      Push ${{ inputs.branch == 'HEAD' ? 'the current branch' : inputs.branch }} to ${{ inputs.remote }}
    effect: write
    idempotent: true
    examples:
      - push
      - push my commits
      - push my changes
      - push the current branch
      - push this branch
      - push my branch
      - push to origin
      - push this to origin
      - push to the remote
      - push {branch} to origin
      - push {branch}
      - push origin {branch}
      - push tag {branch}
      - push branch {branch}
      - push the {branch} branch
    inputs:
      remote: { type: string, pattern: '^\w[\w.-]*$', default: origin }
      branch: { type: string, format: revision, pattern: '^[^\s:+][^\s:]*$', default: HEAD }
    output:
      type: array
      items:
        type: object
        properties: { ref: { type: string }, result: { type: string } }
        required: [ref, result]
    exec:
      argv: [git, push, --porcelain, "${{ inputs.remote }}", "${{ inputs.branch }}"]
      parse: lines
    select: >-
      ${{ result.map(line => line.split('\t')).filter(f => f.length == 3).map(f => ({ ref: f[1].split(':')[1], result: f[2] })) }}

  fetch:
    description: Fetch a remote's branches and tags, without changing yours or any file
    summary: Fetch from ${{ inputs.remote ?? 'the remote' }}
    effect: write
    idempotent: true
    examples:
      - git fetch
      - fetch from the remote
      - { say: fetch from origin, with: { remote: origin } }
      - { say: git fetch origin, with: { remote: origin } }
      - { say: fetch from upstream, with: { remote: upstream } }
    inputs:
      remote:
        &remote { type: string, pattern: '^\w[\w.-]*$', optional: true, description: By default the current branch's }
      prune: { type: boolean, default: false, description: Forget the branches that the remote has deleted }
    output:
      type: array
      items:
        type: object
        properties: { ref: { type: string }, from: { type: [string, "null"] }, to: { type: [string, "null"] } }
        required: [ref, from, to]
    builtin: git.fetch

  pull:
    description: Pull the remote's new commits into the current branch; one that would conflict changes nothing
    examples:
      - pull
      - git pull
      - pull the latest changes
      - pull from the remote
      - { say: pull from origin, with: { remote: origin } }
      - { say: "git pull origin {branch}", with: { remote: origin } }
      - { say: pull with a merge, with: { merge: true } }
    inputs:
      remote: *remote
      branch:
        &remote_branch {
          type: string,
          format: revision,
          pattern: '^[^\s:+-][^\s:]*$',
          optional: true,
          description: The remote's branch,
        }
      merge: { type: boolean, default: false, description: Make a merge commit if both sides have new commits }
    output:
      type: object
      properties:
        from: { type: string }
        commits: { type: integer }
        files: &changed { type: array, items: { type: string, format: path }, description: The files that changed }
      required: [from, commits, files]
    steps:
      - {
          id: known,
          use: git.upstream,
          with: &pulled { remote: "${{ inputs.remote }}", branch: "${{ inputs.branch }}" },
        }
      - { id: fetch, use: git.fetch, with: { remote: "${{ steps.known.output.remote }}" } }
      - { id: fetched, use: git.upstream, needs: [fetch], with: *pulled }
      - id: merge
        use: git.merge
        if: ${{ steps.fetched.output.behind > 0 || !steps.fetched.output.commit }}
        with:
          name: ${{ steps.fetched.output.name }}
          commit: ${{ steps.fetched.output.commit }}
          allow_merge: ${{ inputs.merge }}
    returns:
      from: ${{ steps.fetched.output.name }}
      commits: ${{ steps.fetched.output.behind }}
      files: ${{ steps.merge.output?.files ?? [] }}

  upstream:
    description: The remote's branch that a pull takes, as it was last fetched
    summary: Find the branch to pull
    effect: read
    hidden: true
    inputs: { remote: *remote, branch: *remote_branch }
    output:
      type: object
      properties:
        remote: { type: string }
        name: { type: string }
        commit: { type: [string, "null"] }
        behind: { type: integer }
      required: [remote, name, commit, behind]
    builtin: git.upstream

  # It is destructive, so that a previewed pull waits again once it has fetched, and shows its real changes.
  merge:
    description: Bring a fetched commit into the current branch
    summary: Pull the commits of ${{ inputs.name }}
    effect: destructive
    hidden: true
    inputs:
      name: { type: string }
      commit: { type: [string, "null"], optional: true }
      allow_merge: { type: boolean, default: false }
    output: &rewritten { type: object, properties: { files: *changed }, required: [files] }
    builtin: git.merge

  stash:
    description: Stash the uncommitted changes of the whole repository
    summary: >-
      Stash the uncommitted changes${{ inputs.include_untracked ? ' and the untracked files' : '' }}
    effect: write
    examples:
      - stash
      - git stash
      - stash my changes
      - stash my work
      - stash the uncommitted changes
      - stash my changes as {message}
      - stash with message {message}
      - { say: stash everything, with: { include_untracked: true } }
      - { say: git stash -u, with: { include_untracked: true } }
    inputs:
      message: { type: string, optional: true }
      include_untracked: { type: boolean, default: false }
      allow_none: { type: boolean, default: false, description: "With nothing to stash, give no files and do not fail" }
    output: *rewritten
    builtin: git.stash

  stashes:
    description: List stashes, newest first
    summary: List the stashes
    effect: read
    examples: [list the stashes, git stash list, which stashes exist]
    output:
      type: array
      items:
        type: object
        properties: { index: { type: integer }, date: { type: string, format: date-time }, message: { type: string } }
        required: [index, date, message]
    exec:
      argv: [git, log, --walk-reflogs, --no-show-signature, --format=%aI%x00%gs, --ignore-missing, refs/stash, --]
      env: *offline
      parse: lines
    select: >-
      ${{ result.map(line => line.split('\u0000')).map((f, index) => ({ index, date: f[0], message: f[1] })) }}

  unstash:
    description: Pop a stash, which brings its changes back and drops it; one that would conflict changes nothing
    summary: >-
      Bring back ${{ inputs.index ? 'stash ' + inputs.index : 'the newest stash' }}, and drop it
    effect: write
    examples: [pop the stash, git stash pop, pop the last stash, unstash, unstash my changes]
    inputs:
      index: { type: integer, minimum: 0, default: 0, description: 0 is the newest }
    output: *rewritten
    builtin: git.unstash

  restore:
    description: Discard the uncommitted changes to files, take files from a revision, or unstage them
    summary: >-
      ${{ inputs.staged && !inputs.worktree ? 'Unstage' : 'Discard the ' + (inputs.staged ? 'staged and ' : '') + 'unstaged changes to' }}
      ${{ inputs.paths.slice(0, 5).map(path => path == '.' ? 'everything under the working folder' : path).join(', ')
      }}${{ inputs.paths.length > 5 ? ' and ' + (inputs.paths.length - 5) + ' more' : ''
      }}${{ inputs.source ? ', and take what ' + inputs.source + ' has' : '' }}
    effect: destructive
    examples:
      - git restore {paths}
      - discard the changes to {paths}
      - discard my changes to {paths}
      - discard the changes in {paths}
      - restore {paths} from {source}
      - { say: discard all unstaged changes, with: { paths: [.] } }
      - { say: discard all uncommitted changes, with: { paths: [.], staged: true, worktree: true } }
      - { say: "unstage {paths}", with: { staged: true } }
      - { say: unstage everything, with: { paths: [.], staged: true } }
    inputs:
      paths: { type: array, items: { type: string, format: path }, minItems: 1 }
      source:
        { type: string, format: revision, optional: true, description: "By default the index, or HEAD with `staged`" }
      staged: { type: boolean, default: false, description: "Restore the index, which unstages" }
      worktree: { type: boolean, optional: true, description: "Restore the files; by default, unless `staged`" }
    output:
      type: object
      properties:
        files: *changed
        unstaged: { type: array, items: { type: string, format: path } }
      required: [files, unstaged]
    builtin: git.restore

  revert:
    description: Revert a commit with a new commit; one that would conflict changes nothing
    summary: >-
      Revert ${{ inputs.ref == 'HEAD' ? 'the last commit' : inputs.ref }} with a new commit
    effect: write
    examples:
      - { say: revert the last commit, with: { ref: HEAD } }
      - revert commit {ref}
      - git revert {ref}
    inputs:
      ref: { type: string, format: revision, pattern: "^[^:]+$" }
      mainline: { type: integer, minimum: 1, optional: true, description: "For a merge, the parent to keep" }
    output:
      type: object
      properties: { hash: { type: string }, files: *changed }
      required: [hash, files]
    builtin: git.revert
