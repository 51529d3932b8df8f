/** The environment that a job began in, so that a resume goes on in the same one; and its count of failed items. */
export default `
  CREATE TABLE job_environments (job INTEGER PRIMARY KEY, environment TEXT NOT NULL);

  ALTER TABLE jobs ADD COLUMN failed_items INTEGER;
`;
