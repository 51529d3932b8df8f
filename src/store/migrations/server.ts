export default `
  CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    plan TEXT,
    created_at TEXT NOT NULL,
    expires_at TEXT,
    used_at TEXT
  ) WITHOUT ROWID;
  CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE kind = 'token';
`;
