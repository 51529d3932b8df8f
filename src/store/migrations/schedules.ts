export default `
  CREATE TABLE schedules (
    name TEXT PRIMARY KEY,
    cron TEXT NOT NULL,
    tz TEXT NOT NULL,
    plan_id TEXT NOT NULL,
    previous TEXT,
    approved_by TEXT NOT NULL,
    approved_at TEXT NOT NULL,
    approved_reads TEXT NOT NULL,
    next_at TEXT,
    next_job TEXT NOT NULL,
    paused_at TEXT,
    paused_reason TEXT
  ) WITHOUT ROWID;
  CREATE INDEX schedules_by_time ON schedules (next_at);

  CREATE TABLE schedule_runs (
    job INTEGER PRIMARY KEY,
    schedule TEXT NOT NULL,
    due_at TEXT NOT NULL,
    skipped INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX runs_by_schedule ON schedule_runs (schedule);

  CREATE TABLE unattended_jobs (
    job INTEGER PRIMARY KEY,
    seen_events INTEGER NOT NULL DEFAULT 0,
    seen_asking TEXT
  );

  CREATE TABLE unsent_messages (
    id TEXT PRIMARY KEY,
    message TEXT NOT NULL
  );
`;
