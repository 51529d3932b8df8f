/** One row for each attempt at a capability, so that statistics do not have to read the events. */
export default `
  CREATE TABLE job_calls (
    job INTEGER NOT NULL,
    step TEXT NOT NULL,
    seq INTEGER NOT NULL,
    capability TEXT NOT NULL,
    started_ms INTEGER NOT NULL,
    duration_ms INTEGER,
    failed INTEGER,
    PRIMARY KEY (job, step, seq)
  ) WITHOUT ROWID;
`;
