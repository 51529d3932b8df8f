export default `
  ALTER TABLE jobs ADD COLUMN wakes_at TEXT;
  CREATE INDEX jobs_by_wake ON jobs (wakes_at) WHERE wakes_at IS NOT NULL;
`;
