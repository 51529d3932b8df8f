export default `
  CREATE TABLE jobs (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    plan_id TEXT NOT NULL,
    status TEXT NOT NULL,
    title TEXT NOT NULL,
    actor TEXT NOT NULL,
    cwd TEXT NOT NULL,
    engine TEXT NOT NULL,
    started_at TEXT NOT NULL,
    duration_ms INTEGER,
    owner TEXT,
    remote TEXT,
    cancelling INTEGER NOT NULL DEFAULT 0,
    events INTEGER NOT NULL DEFAULT 0,
    head TEXT NOT NULL DEFAULT ''
  );
  CREATE INDEX jobs_by_plan ON jobs (plan_id);
  CREATE INDEX jobs_by_status ON jobs (status);

  CREATE TABLE job_events (
    job INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    event TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (job, seq)
  );

  CREATE TABLE job_capabilities (
    capability TEXT NOT NULL,
    job INTEGER NOT NULL,
    PRIMARY KEY (capability, job)
  ) WITHOUT ROWID;
`;
