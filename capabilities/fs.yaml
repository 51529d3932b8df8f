namespace: fs
description: Files and folders
capabilities:
  list:
    description: List a folder's files and folders
    effect: read
    examples:
      - list the files
      - list the files in {path}
      - list files and folders
      - list everything in {path}
      - which files are there
      - which files are in {path}
      - what is in {path}
      - show the contents of {path}
      - show the folder contents
      - ls
      - ls -l
      - { say: ls -a, with: { hidden: true } }
      - { say: ls -la, with: { hidden: true } }
      - { say: ls -al, with: { hidden: true } }
      - { say: list files including hidden ones, with: { hidden: true } }
      - { say: list the folders, with: { type: folder } }
    inputs:
      path: &folder { type: string, format: path, kind: folder, default: . }
      type: { type: string, enum: [file, folder, link], optional: true }
      hidden: { type: boolean, default: false, description: Include names that start with a dot }
    output: &entries
      type: array
      items: &entry
        type: object
        properties:
          path: { type: string, format: path }
          name: { type: string }
          type: { type: string, enum: [file, folder, link, other] }
          size: { type: integer, format: bytes }
          modified: { type: string, format: date-time }
          mode: { type: string, description: "Permissions in octal, such as 644" }
          owner: { type: string }
          group: { type: string }
        required: [path, name, type, size, modified, mode, owner, group]
    display:
      columns: &columns
        - { header: path, field: path }
        - { header: type, field: type }
        - { header: size, field: size }
        - { header: modified, field: modified }
    builtin: fs.list

  find:
    description: Find files at any depth by name, size or time of change
    effect: read
    examples:
      - find all files
      - find {glob} files
      - find {glob}
      - search for {glob} files
      - find files named {glob}
      - search for files named {glob}
      - find files matching {glob}
      - find files ending in {glob}
      - find files with extension {glob}
      - where is {glob}
      - find files in {path}
      - find files in {path} recursively
      - list files recursively
      - { say: list files by size, with: { sort: largest } }
      - { say: list files sorted by size, with: { sort: largest } }
      - { say: list files sorted by date, with: { sort: newest } }
      - files changed since {since}
      - files last changed before {until}
      - files larger than {min_size}
      - files smaller than {max_size}
      - files over {min_size}
      - files under {max_size}
      - { say: find empty files, with: { max_size: 1 } }
      - { say: find empty folders, with: { type: folder, empty: true } }
      - { say: find symlinks, with: { type: link } }
      - { say: find symbolic links, with: { type: link } }
      - find files at most {max_depth} levels deep
      - find files at least {min_depth} levels deep
      - { say: list hidden files, with: { glob: ./.* } }
      - { say: find hidden files, with: { glob: .* } }
      - { say: list hidden files recursively, with: { glob: .* } }
      - { say: find folders, with: { type: folder } }
      - { say: "find folders named {glob}", with: { type: folder } }
      - { say: "the {limit} largest files", with: { limit: 10, sort: largest } }
      - { say: "the {limit} smallest files", with: { limit: 10, sort: smallest } }
      - { say: "the {limit} newest files", with: { limit: 10, sort: newest } }
      - { say: "the {limit} oldest files", with: { limit: 10, sort: oldest } }
      - { say: "the {limit} most recently changed files", with: { limit: 10, sort: newest } }
      - { say: "top {limit} files by size", with: { limit: 10, sort: largest } }
      - { say: "the top {limit} largest files", with: { limit: 10, sort: largest } }
      - { say: "which files take up the most space", with: { sort: largest } }
    inputs:
      path: *folder
      glob: { type: string, format: glob, optional: true, description: "Such as *.md or src/**/*.{ts,js}" }
      type: { type: string, enum: [file, folder, link], default: file }
      since: &moment
        type: string
        optional: true
        pattern: '^(\d{4}-(?!02-3|(0[469]|11)-31)(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]\d\d:\d\d.*)?|\d+ (minute|hour|day|week|month|year)s? ago)$'
        description: An ISO date or time, or such as "2 days ago"
      until: *moment
      min_size: { type: integer, format: bytes, optional: true, description: Larger than this many bytes }
      max_size: { type: integer, format: bytes, optional: true, description: Smaller than this many bytes }
      empty: { type: boolean, optional: true, description: "Has no bytes, or no entries" }
      min_depth: { type: integer, minimum: 1, optional: true }
      max_depth: { type: integer, minimum: 1, optional: true, description: 1 is directly in the folder }
      sort: { type: string, enum: [path, largest, smallest, newest, oldest], default: path }
      limit: &limit { type: integer, minimum: 1, optional: true }
      glob_case: { type: boolean, optional: true, description: Whether the glob minds letter case }
      include_ignored:
        { type: boolean, optional: true, description: "true enters ignored folders; false skips ignored files too" }
    output: *entries
    display: { columns: *columns }
    builtin: fs.find

  info:
    description: Size, type, time of change, permissions and owner of one file or folder
    effect: read
    examples:
      - how big is {path}
      - the size of {path}
      - how much is the size of {path}
      - du -sh {path}
      - the file size of {path}
      - the total size of {path}
      - how much space does {path} take up
      - how much disk space does {path} use
      - disk usage of {path}
      - the size of {path} in human-readable format
      - disk usage of {path} in human-readable format
      - when was {path} last changed
      - when was {path} changed
      - show details of {path}
      - who owns {path}
      - show the permissions of {path}
      - the owner of {path}
      - the size of {path} in bytes
      - the total size of {path} in bytes
      - the modification time of {path}
      - the last modification time of {path}
    inputs:
      path: &path { type: string, format: path }
    output: *entry
    builtin: fs.info

  sizes:
    description: Disk usage of each entry of a folder, largest first
    effect: read
    examples:
      - what is taking up space
      - what is taking up the most space
      - what is using the most disk space
      - disk usage by folder
      - show file sizes
      - du
      - { say: show folder sizes, with: { type: folder } }
      - { say: the sizes of the folders, with: { type: folder } }
      - { say: list folders by size, with: { type: folder } }
      - { say: list folders sorted by size, with: { type: folder } }
      - { say: sort the folders by size, with: { type: folder } }
      - { say: the size of each folder, with: { type: folder } }
      - { say: "the {limit} largest folders", with: { limit: 10, type: folder } }
      - { say: which folders take up the most space, with: { type: folder } }
    inputs:
      path: *folder
      type: { type: string, enum: [file, folder], optional: true }
      limit: *limit
    output: *entries
    display: { columns: *columns }
    builtin: fs.sizes

  read:
    description: Read a file's text
    effect: read
    examples:
      [
        "read {path}",
        "what is in {path}",
        "show the contents of {path}",
        "cat {path}",
        "open {path}",
        "what does {path} say",
        "what does {path} contain",
      ]
    inputs:
      path: &file { type: string, format: path, kind: file }
      raw: { type: boolean, default: false, description: "The bytes, whatever their encoding" }
    output: { type: string }
    builtin: fs.read

  head:
    description: The first lines of a file
    effect: read
    examples:
      - show the first {lines} lines of {path}
      - the top {lines} lines of {path}
      - show the beginning of {path}
      - show the top of {path}
      - head {path}
      - head {lines} {path}
      - head -n {lines} {path}
    inputs: &lines
      path: *file
      lines: { type: integer, minimum: 1, default: 10 }
    output: { type: string }
    builtin: fs.head

  tail:
    description: The last lines of a file
    effect: read
    examples:
      - show the last {lines} lines of {path}
      - the bottom {lines} lines of {path}
      - show the end of {path}
      - tail {path}
      - tail {lines} {path}
      - tail -n {lines} {path}
      - tail the last {lines} lines of {path}
    inputs: *lines
    output: { type: string }
    builtin: fs.tail

  write:
    description: Write text to a new file
    effect: write
    examples:
      - save {content} to {path}
      - save {content} as {path}
      - save {content} in {path}
      - put {content} in {path}
      - create a file {path} containing {content}
      - create a file called {path} with {content}
      - create {path} with the text {content}
      - { say: "create an empty file called {path}", with: { content: "" } }
      - { say: "create a file called {path}", with: { content: "" } }
      - { say: "new file {path}", with: { content: "" } }
      - { say: "touch {path}", with: { content: "" } }
    inputs:
      path: *file
      content: &content { stream: true, description: Text; any other value is written as JSON }
      overwrite: &overwrite { type: boolean, default: false, raises: destructive }
    output: &written
      type: object
      properties: { path: { type: string, format: path }, size: { type: integer, format: bytes } }
      required: [path, size]
    builtin: fs.write

  append:
    description: Add lines to the end of a file
    effect: write
    examples:
      - append {content} to {path}
      - add {content} to {path}
      - add {content} to the end of {path}
      - add the line {content} to {path}
      - append the line {content} to {path}
    inputs: { path: *file, content: *content }
    output: *written
    builtin: fs.append

  mkdir:
    description: Create a folder
    effect: write
    idempotent: true
    examples:
      [
        "create a folder called {path}",
        "create a new folder {path}",
        "create a {path} folder",
        "new folder {path}",
        "mkdir {path}",
        "mkdir -p {path}",
      ]
    inputs:
      path: { type: string, format: path, kind: folder }
    output: &placed
      type: object
      properties: { path: { type: string, format: path } }
      required: [path]
    builtin: fs.mkdir

  copy:
    description: Copy a file or folder
    effect: write
    examples:
      - copy {from} to {to}
      - copy from {from} to {to}
      - copy {from} as {to}
      - copy {from} to {to} recursively
      - make a copy of {from} called {to}
      - make a copy of {from} to {to}
      - make a copy of {from} as {to}
      - make a backup of {from} called {to}
      - make a backup of {from} as {to}
      - backup {from} to {to}
      - back up {from} to {to}
      - back up {from} as {to}
      - cp {from} {to}
    inputs:
      from: *path
      to: &target { type: string, format: path, description: "The new path, or a folder to put it in" }
      overwrite: *overwrite
    output: *placed
    builtin: fs.copy

  move:
    description: Move or rename a file or folder
    effect: write
    examples:
      - move {from} to {to}
      - move from {from} to {to}
      - put {from} in the {to} folder
      - mv {from} {to}
      - { say: "rename {from} to {to}", with: { in_place: true } }
      - { say: "change the name of {from} to {to}", with: { in_place: true } }
      - { say: "rename {from} as {to}", with: { in_place: true } }
    inputs:
      from: *path
      to: *target
      in_place:
        {
          type: boolean,
          default: false,
          description: "`to` is the new name, in the same folder unless it names another",
        }
      overwrite: *overwrite
    output: *placed
    builtin: fs.move

  delete:
    description: Delete a file or folder
    effect: destructive
    examples:
      - delete {path}
      - { say: "delete the {path} folder", with: { recursive: true } }
    inputs:
      path: *path
      recursive: { type: boolean, default: false, description: Needed for a folder that is not empty }
    output: *placed
    builtin: fs.remove

  archive:
    description: Pack a file or folder as zip or tar.gz
    effect: write
    examples:
      - { say: "zip {path}", with: { format: zip } }
      - { say: "put {path} in a zip", with: { format: zip } }
      - { say: "tar {path}", with: { format: tar.gz } }
      - { say: "make a zip of {path}", with: { format: zip } }
      - { say: "make a zip file of {path}", with: { format: zip } }
      - { say: "make a tarball of {path}", with: { format: tar.gz } }
      - archive {path}
      - archive {path} to {to}
      - archive {path} as {to}
      - { say: "zip {path} into {to}", with: { format: zip } }
      - compress {path} into {to}
      - compress {path}
      - create an archive of {path}
      - create an archive of {path} called {to}
    inputs:
      path: *path
      to:
        {
          type: string,
          format: path,
          extensions: [zip, tar, tar.gz, tgz],
          optional: true,
          description: By default PATH.zip,
        }
      format: &format { type: string, enum: [zip, tar.gz, tar], optional: true, description: By default from the name }
      include_ignored: &packs { type: boolean, default: true, description: false leaves out .git and what git ignores }
      overwrite: *overwrite
    output: &packed
      type: object
      properties:
        { path: { type: string, format: path }, size: { type: integer, format: bytes }, files: { type: integer } }
      required: [path, size, files]
    builtin: fs.archive

  archive-files:
    description: Pack a list of files into one zip or tar.gz
    effect: write
    examples:
      - { say: "zip {paths} into {to}", with: { format: zip } }
      - archive {paths} into {to}
      - compress {paths} into {to}
      - pack {paths} into {to}
    inputs:
      paths: { type: array, items: *path, description: They keep their folders }
      to: { type: string, format: path, extensions: [zip, tar, tar.gz, tgz] }
      format: *format
      include_ignored: *packs
      overwrite: *overwrite
    output: *packed
    builtin: fs.archiveFiles

  list-archive:
    description: List what a zip, tar, tar.gz or gz archive holds
    effect: read
    examples:
      - list the archive {path}
      - what is in the archive {path}
      - list the contents of the archive {path}
      - list the contents of {path}
      - list the files in {path}
      - what is in {path}
      - unzip -l {path}
      - tar -tf {path}
    inputs:
      path: { type: string, format: path, kind: file, extensions: [zip, tar, tar.gz, tgz, jar, whl] }
      max_size:
        &unpacked { type: integer, format: bytes, optional: true, description: Raises the limit on its unpacked size }
    output:
      type: array
      items:
        type: object
        properties:
          name: { type: string, description: Its path in the archive }
          type: { type: string, enum: [file, folder, link, other] }
          size: { type: integer, format: bytes }
          modified: { type: [string, "null"], format: date-time }
          mode: { type: [string, "null"] }
          target: { type: [string, "null"], description: What a link points to }
        required: [name, type, size, modified, mode, target]
    builtin: fs.listArchive

  unpack:
    description: Extract a zip, tar, tar.gz or gz archive
    effect: write
    examples:
      - unpack {path}
      - unpack {path} into {to}
      - extract {path}
      - extract {path} into {to}
      - extract {path} to {to}
      - extract the archive {path}
      - unzip {path}
      - unzip {path} into {to}
      - unzip {path} to {to}
      - untar {path}
      - untar {path} into {to}
      - gunzip {path}
      - decompress {path}
      - uncompress {path}
    inputs:
      path: { type: string, format: path, kind: file, extensions: [zip, tar, tar.gz, tgz, gz, jar, whl] }
      to:
        type: string
        format: path
        kind: folder
        optional: true
        description: By default the working folder; a lone .gz is unpacked beside itself
      overwrite: *overwrite
      max_size: *unpacked
    output:
      type: object
      properties: { path: { type: string, format: path }, files: { type: integer } }
      required: [path, files]
    builtin: fs.unpack

  checksum:
    description: The checksum (SHA-256 or MD5 hash) of a file, or of each file in a folder
    effect: read
    examples:
      - the checksum of {path}
      - { say: "the sha256 of {path}", with: { algorithm: sha256 } }
      - { say: "the md5 of {path}", with: { algorithm: md5 } }
      - the {algorithm} checksum of {path}
      - the {algorithm} hash of {path}
      - compute the checksum of {path}
      - compute the {algorithm} of {path}
      - the {algorithm} sum of {path}
      - compute the {algorithm} sum of {path}
      - compute the {algorithm} checksum of {path}
      - compute the {algorithm} hash of {path}
      - { say: "compute the md5sum of {path}", with: { algorithm: md5 } }
      - { say: "compute the sha256sum of {path}", with: { algorithm: sha256 } }
      - the checksums of the files in {path}
      - { say: "sha256sum {path}", with: { algorithm: sha256 } }
      - { say: "sha1sum {path}", with: { algorithm: sha1 } }
      - { say: "md5sum {path}", with: { algorithm: md5 } }
    inputs:
      path: *path
      algorithm: { type: string, enum: [sha256, sha512, sha1, md5], default: sha256 }
      glob: { type: string, format: glob, optional: true }
      include_ignored: { type: boolean, optional: true, description: true enters ignored folders }
    output:
      type: array
      items:
        type: object
        properties: { path: { type: string, format: path }, checksum: { type: string } }
        required: [path, checksum]
    builtin: fs.checksum

  chmod:
    description: Change the permissions of a file or folder, or make it executable
    effect: destructive
    examples:
      - chmod {mode} {path}
      - { say: "chmod -R {mode} {path}", with: { recursive: true } }
      - { say: "chmod +x {path}", with: { mode: +x } }
      - { say: "chmod u+x {path}", with: { mode: u+x } }
      - set the permissions of {path} to {mode}
      - change the permissions of {path} to {mode}
      - set the mode of {path} to {mode}
      - change the mode of {path} to {mode}
      - { say: "make {path} executable for the owner", with: { mode: u+x } }
      - { say: "make {path} executable for everyone", with: { mode: a+x } }
      - { say: "add execute permission to {path}", with: { mode: +x } }
      - { say: "make {path} executable", with: { mode: +x } }
      - { say: "make {path} read-only", with: { mode: a-w } }
      - { say: "make {path} writable", with: { mode: u+w } }
    inputs:
      path: *path
      mode:
        type: string
        pattern: "^([0-7]{3,5}|[ugoa]*[-+=][-+=,ugoarwxXst]*)$"
        description: Octal, such as "644", or changes, such as +x or u+w,go-rwx
      recursive: { type: boolean, default: false }
      type: { type: string, enum: [file, folder], optional: true, description: Change only these }
    output:
      type: object
      properties: { path: { type: string, format: path }, changed: { type: integer } }
      required: [path, changed]
    builtin: fs.chmod

  link:
    description: Create a symbolic link (symlink) or a hard link
    effect: write
    examples:
      - create a symlink {path} to {target}
      - create a symlink called {path} to {target}
      - create a symlink called {path} pointing to {target}
      - create a symlink to {target} called {path}
      - create a symbolic link {path} to {target}
      - create a symbolic link to {target} called {path}
      - create a symbolic link called {path} pointing to {target}
      - create a link to {target} called {path}
      - symlink {target} as {path}
      - { say: "create a hard link {path} to {target}", with: { hard: true } }
      - { say: "create a hard link to {target} called {path}", with: { hard: true } }
    inputs:
      path: { type: string, format: path, description: The new link }
      target: { type: string, format: path, description: "What it points to, from the working folder" }
      hard: { type: boolean, default: false }
      overwrite: *overwrite
    output: *placed
    builtin: fs.link
