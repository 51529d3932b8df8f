export default `
  CREATE TABLE job_snapshots (job INTEGER PRIMARY KEY, snapshot TEXT NOT NULL);
`;
