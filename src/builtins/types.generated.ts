// Generated from capabilities/*.yaml by `npm run generate`.
import type { Fields, Value } from "../core/value.ts";

export interface BuiltinTypes {
  "data.read": {
    args: {
      path: string;
      format?: "json" | "yaml" | "csv" | "tsv" | "jsonl" | "xlsx" | "toml" | "xml";
      sheet?: string;
      element?: string;
      separator?: string;
      decimal?: "." | ",";
      header_row?: number;
      skip_rows?: Array<number>;
      keep_rows?: Array<number>;
    };
    output: Value;
  };
  "data.write": {
    args: {
      path: string;
      value: Value;
      format?: "json" | "yaml" | "csv" | "tsv" | "jsonl" | "xlsx";
      sheet?: string;
      overwrite: boolean;
    };
    output: { path: string; size: number | bigint };
  };
  "data.convert": {
    args: {
      from: string;
      to: string;
      format?: "json" | "yaml" | "csv" | "tsv" | "jsonl" | "xlsx";
      sheet?: string;
      element?: string;
      separator?: string;
      decimal?: "." | ",";
      header_row?: number;
      skip_rows?: Array<number>;
      keep_rows?: Array<number>;
    };
    output: { path: string; size: number | bigint };
  };
  "data.set": {
    args: {
      path: string;
      key: string;
      value: Value;
      as?: "text" | "number" | "boolean";
      format?: "json" | "yaml";
    };
    output: { path: string; changed: boolean };
  };
  "data.format": {
    args: {
      value: Array<Value> | Fields;
      format: "json" | "yaml" | "csv" | "tsv" | "jsonl";
    };
    output: string;
  };
  "data.get": {
    args: {
      value: Fields | Array<Value>;
      field: string;
    };
    output: Value;
  };
  "data.sort": {
    args: {
      rows: Array<Value>;
      by: string;
      order: "ascending" | "descending";
    };
    output: Array<Fields>;
  };
  "data.top": {
    args: {
      rows: Array<Value>;
      by?: string;
      limit: number;
      order?: "ascending" | "descending";
    };
    output: Array<Value>;
  };
  "data.last": {
    args: {
      rows: Array<Value>;
      limit: number;
    };
    output: Array<Value>;
  };
  "data.filter": {
    args: {
      rows: Array<Value>;
      by: string;
      equals?: string;
      above?: number;
      below?: number;
    };
    output: Array<Fields>;
  };
  "data.group": {
    args: {
      rows: Array<Value>;
      by: string;
      sum?: string;
    };
    output: Array<{ key: Value; count: number | bigint; sum?: number | bigint }>;
  };
  "data.distinct": {
    args: {
      rows: Array<Value>;
      column: string;
    };
    output: Array<Value>;
  };
  "data.count": {
    args: {
      rows: Array<Value> | Fields;
    };
    output: number | bigint;
  };
  "data.total": {
    args: {
      rows: Array<Value>;
      column: string;
      measure: "sum" | "average" | "minimum" | "maximum";
    };
    output: number | bigint | null;
  };
  "fs.list": {
    args: {
      path: string;
      type?: "file" | "folder" | "link";
      hidden: boolean;
    };
    output: Array<{ path: string; name: string; type: "file" | "folder" | "link" | "other"; size: number | bigint; modified: string; mode: string; owner: string; group: string }>;
  };
  "fs.find": {
    args: {
      path: string;
      glob?: string;
      type: "file" | "folder" | "link";
      since?: string;
      until?: string;
      min_size?: number;
      max_size?: number;
      empty?: boolean;
      min_depth?: number;
      max_depth?: number;
      sort: "path" | "largest" | "smallest" | "newest" | "oldest";
      limit?: number;
      glob_case?: boolean;
      include_ignored?: boolean;
    };
    output: Array<{ path: string; name: string; type: "file" | "folder" | "link" | "other"; size: number | bigint; modified: string; mode: string; owner: string; group: string }>;
  };
  "fs.info": {
    args: {
      path: string;
    };
    output: { path: string; name: string; type: "file" | "folder" | "link" | "other"; size: number | bigint; modified: string; mode: string; owner: string; group: string };
  };
  "fs.sizes": {
    args: {
      path: string;
      type?: "file" | "folder";
      limit?: number;
    };
    output: Array<{ path: string; name: string; type: "file" | "folder" | "link" | "other"; size: number | bigint; modified: string; mode: string; owner: string; group: string }>;
  };
  "fs.read": {
    args: {
      path: string;
      raw: boolean;
    };
    output: string;
  };
  "fs.head": {
    args: {
      path: string;
      lines: number;
    };
    output: string;
  };
  "fs.tail": {
    args: {
      path: string;
      lines: number;
    };
    output: string;
  };
  "fs.write": {
    args: {
      path: string;
      content: Value;
      overwrite: boolean;
    };
    output: { path: string; size: number | bigint };
  };
  "fs.append": {
    args: {
      path: string;
      content: Value;
    };
    output: { path: string; size: number | bigint };
  };
  "fs.mkdir": {
    args: {
      path: string;
    };
    output: { path: string };
  };
  "fs.copy": {
    args: {
      from: string;
      to: string;
      overwrite: boolean;
    };
    output: { path: string };
  };
  "fs.move": {
    args: {
      from: string;
      to: string;
      in_place: boolean;
      overwrite: boolean;
    };
    output: { path: string };
  };
  "fs.remove": {
    args: {
      path: string;
      recursive: boolean;
    };
    output: { path: string };
  };
  "fs.archive": {
    args: {
      path: string;
      to?: string;
      format?: "zip" | "tar.gz" | "tar";
      include_ignored: boolean;
      overwrite: boolean;
    };
    output: { path: string; size: number | bigint; files: number | bigint };
  };
  "fs.archiveFiles": {
    args: {
      paths: Array<string>;
      to: string;
      format?: "zip" | "tar.gz" | "tar";
      include_ignored: boolean;
      overwrite: boolean;
    };
    output: { path: string; size: number | bigint; files: number | bigint };
  };
  "fs.listArchive": {
    args: {
      path: string;
      max_size?: number;
    };
    output: Array<{ name: string; type: "file" | "folder" | "link" | "other"; size: number | bigint; modified: string | null; mode: string | null; target: string | null }>;
  };
  "fs.unpack": {
    args: {
      path: string;
      to?: string;
      overwrite: boolean;
      max_size?: number;
    };
    output: { path: string; files: number | bigint };
  };
  "fs.checksum": {
    args: {
      path: string;
      algorithm: "sha256" | "sha512" | "sha1" | "md5";
      glob?: string;
      include_ignored?: boolean;
    };
    output: Array<{ path: string; checksum: string }>;
  };
  "fs.chmod": {
    args: {
      path: string;
      mode: string;
      recursive: boolean;
      type?: "file" | "folder";
    };
    output: { path: string; changed: number | bigint };
  };
  "fs.link": {
    args: {
      path: string;
      target: string;
      hard: boolean;
      overwrite: boolean;
    };
    output: { path: string };
  };
  "git.status": {
    args: {
      path?: string;
      only?: "staged" | "unstaged" | "untracked";
      from_root: boolean;
    };
    output: Array<{ path: string; status: "modified" | "added" | "deleted" | "renamed" | "untracked" | "conflicted"; staged: boolean; unstaged: boolean; from?: string }>;
  };
  "git.diff": {
    args: {
      path?: string;
      staged: boolean;
      ref?: string;
      other?: string;
      from_root: boolean;
    };
    output: { files: Array<{ path: string; added: number | bigint | null; removed: number | bigint | null; from?: string }>; patch: string };
  };
  "git.show": {
    args: {
      ref: string;
      from_root: boolean;
    };
    output: { hash: string; author: string; date: string; message: string; files: Array<{ path: string; added: number | bigint | null; removed: number | bigint | null; from?: string }>; patch: string };
  };
  "git.blame": {
    args: {
      path: string;
    };
    output: Array<{ line: number | bigint; hash: string; author: string; date: string; text: string }>;
  };
  "git.remotes": {
    args: Record<string, never>;
    output: Array<{ name: string; url: string }>;
  };
  "git.fetch": {
    args: {
      remote?: string;
      prune: boolean;
    };
    output: Array<{ ref: string; from: string | null; to: string | null }>;
  };
  "git.upstream": {
    args: {
      remote?: string;
      branch?: string;
    };
    output: { remote: string; name: string; commit: string | null; behind: number | bigint };
  };
  "git.merge": {
    args: {
      name: string;
      commit?: string | null;
      allow_merge: boolean;
    };
    output: { files: Array<string> };
  };
  "git.stash": {
    args: {
      message?: string;
      include_untracked: boolean;
      allow_none: boolean;
    };
    output: { files: Array<string> };
  };
  "git.unstash": {
    args: {
      index: number;
    };
    output: { files: Array<string> };
  };
  "git.restore": {
    args: {
      paths: Array<string>;
      source?: string;
      staged: boolean;
      worktree?: boolean;
    };
    output: { files: Array<string>; unstaged: Array<string> };
  };
  "git.revert": {
    args: {
      ref: string;
      mainline?: number;
    };
    output: { hash: string; files: Array<string> };
  };
  "http.check": {
    args: {
      url: string;
      seconds: number;
    };
    output: { url: string; ok: boolean; status: number | bigint | null; ms: number | bigint; error: string | null };
  };
  "http.download": {
    args: {
      url: string;
      path?: string;
      overwrite: boolean;
    };
    output: { path: string; size: number | bigint };
  };
  "llm.summarize": {
    args: {
      input: Value;
      instructions?: string;
    };
    output: string;
  };
  "llm.classify": {
    args: {
      input: Value;
      labels: Array<string>;
      instructions?: string;
    };
    output: string;
  };
  "llm.extract": {
    args: {
      input: Value;
      schema: Fields;
      instructions?: string;
    };
    output: Value;
  };
  "notes.list": {
    args: {
      contains?: string;
    };
    output: Array<{ name: string; size: number | bigint; modified: string }>;
  };
  "notes.read": {
    args: {
      name: string;
    };
    output: string;
  };
  "notes.write": {
    args: {
      name: string;
      content: string;
      append: boolean;
      overwrite: boolean;
    };
    output: { name: string; path: string };
  };
  "notify.desktop": {
    args: {
      text: string;
      title: string;
    };
    output: null;
  };
  "query.run": {
    args: {
      sql: string;
      tables?: string | Fields;
      params?: Fields | Array<Value>;
    };
    output: Array<Fields>;
  };
  "script.read": {
    args: {
      script: string;
      args: Array<string | number | boolean>;
      stdin?: Value;
      language: "bash" | "python" | "node";
    };
    output: string;
  };
  "script.change": {
    args: {
      script: string;
      args: Array<string | number | boolean>;
      stdin?: Value;
      language: "bash" | "python" | "node";
    };
    output: string;
  };
  "skills.list": {
    args: Record<string, never>;
    output: Array<{ name: string; description: string; folder: string }>;
  };
  "skills.search": {
    args: {
      query: string;
      limit: number;
    };
    output: Array<{ name: string; description: string; folder: string }>;
  };
  "skills.get": {
    args: {
      name: string;
      file?: string;
    };
    output: { name: string; description: string; folder: string; file: string; content: string; files: Array<string> };
  };
  "sys.disk": {
    args: {
      path: string;
    };
    output: { free: number | bigint; used: number | bigint; total: number | bigint; percent_used: number | bigint };
  };
  "sys.memory": {
    args: Record<string, never>;
    output: { free: number | bigint; total: number | bigint };
  };
  "sys.processes": {
    args: {
      name?: string;
      sort: "cpu" | "memory";
      limit?: number;
    };
    output: Array<{ pid: number | bigint; name: string; user: string; cpu: number | bigint; memory: number | bigint }>;
  };
  "sys.ports": {
    args: {
      port?: number;
    };
    output: Array<{ port: number | bigint; address: string; pid: number | bigint | null; name: string | null }>;
  };
  "sys.date": {
    args: Record<string, never>;
    output: { date: string; time: string; weekday: string; zone: string; iso: string };
  };
  "sys.user": {
    args: Record<string, never>;
    output: { name: string | null; uid: number | bigint; gid: number | bigint; home: string; shell: string | null };
  };
  "sys.host": {
    args: Record<string, never>;
    output: { name: string; system: string; distribution: string | null; kernel: string; architecture: string; cpus: number | bigint };
  };
  "sys.uptime": {
    args: Record<string, never>;
    output: { seconds: number | bigint; since: string; load: Array<number | bigint> };
  };
  "sys.addresses": {
    args: {
      family?: "ipv4" | "ipv6";
    };
    output: Array<{ interface: string; address: string; family: "ipv4" | "ipv6"; cidr: string | null; mac: string; loopback: boolean }>;
  };
  "sys.which": {
    args: {
      program: string;
    };
    output: { installed: boolean; path: string | null };
  };
  "tasks.list": {
    args: {
      from?: "package.json" | "Makefile" | "justfile";
      cwd?: string;
    };
    output: Array<{ name: string; from: "package.json" | "Makefile" | "justfile"; file: string; description: string | null; command: string; needs: Array<string> }>;
  };
  "tasks.run": {
    args: {
      name: string;
      args: Array<string>;
      from?: "package.json" | "Makefile" | "justfile";
      cwd?: string;
    };
    output: string;
  };
  "text.search": {
    args: {
      pattern: string;
      path: string;
      glob?: string;
      regex: boolean;
      ignore_case: boolean;
      glob_case?: boolean;
      include_ignored?: boolean;
    };
    output: Array<{ path: string; line: number | bigint; text: string }>;
  };
  "text.files": {
    args: {
      pattern: string;
      path: string;
      glob?: string;
      regex: boolean;
      ignore_case: boolean;
      glob_case?: boolean;
      include_ignored?: boolean;
      invert?: boolean;
    };
    output: Array<{ path: string; matches: number | bigint }>;
  };
  "text.occurrences": {
    args: {
      pattern: string;
      path: string;
      glob?: string;
      regex: boolean;
      ignore_case: boolean;
      glob_case?: boolean;
      include_ignored?: boolean;
    };
    output: number | bigint;
  };
  "text.filter": {
    args: {
      text: string;
      pattern: string;
      regex: boolean;
      ignore_case: boolean;
    };
    output: Array<string>;
  };
  "text.count": {
    args: {
      path?: string;
      text?: string;
      glob?: string;
      unit: "lines" | "words" | "characters";
      glob_case?: boolean;
      include_ignored?: boolean;
    };
    output: number | bigint;
  };
  "text.replace": {
    args: {
      path: string;
      pattern: string;
      replacement: string;
      regex: boolean;
      ignore_case: boolean;
      multiline?: boolean;
      allow_none: boolean;
    };
    output: { path: string; replaced: number | bigint };
  };
  "undo.files": {
    args: {
      job: string;
      changes: string;
    };
    output: { undone: number | bigint };
  };
  "undo.git": {
    args: {
      job: string;
      changes: string;
    };
    output: { undone: number | bigint };
  };
  "undo.job": {
    args: Record<string, never>;
    output: { job: string | null; taken_back: Array<string>; remaining: Array<{ step: string; reason: string }> };
  };
  "web.extract": {
    args: {
      url: string;
      selector?: string;
    };
    output: { url: string; title: string; markdown: string };
  };
}
