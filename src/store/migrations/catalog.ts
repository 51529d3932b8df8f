export default `
  CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

  -- The files that define capabilities. These two tables are a cache of them.
  CREATE TABLE files (
    path TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    stamp TEXT NOT NULL,
    source TEXT,
    faults TEXT
  ) WITHOUT ROWID;
  CREATE INDEX files_by_folder ON files (folder, stamp);
  CREATE INDEX files_with_faults ON files (path) WHERE faults IS NOT NULL;

  -- Of the definitions that share an id, the one of highest rank is active.
  CREATE TABLE capabilities (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    active INTEGER NOT NULL DEFAULT 0,
    hidden INTEGER NOT NULL,
    effect TEXT,
    description TEXT NOT NULL,
    definition TEXT NOT NULL
  );
  CREATE INDEX capabilities_by_id ON capabilities (id, active, hidden);
  CREATE INDEX capabilities_by_file ON capabilities (file);

  CREATE TABLE namespaces (
    name TEXT NOT NULL,
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (name, file)
  ) WITHOUT ROWID;
  CREATE INDEX namespaces_by_file ON namespaces (file);
`;
