export default `
  -- The requests that a model has planned. A recalled plan's source is the drafted plan that it came from.
  CREATE TABLE requests (
    seq INTEGER PRIMARY KEY,
    plan_id TEXT NOT NULL,
    source_id TEXT NOT NULL,
    words INTEGER NOT NULL,
    request TEXT NOT NULL
  );
  CREATE INDEX requests_by_length ON requests (words) WHERE plan_id = source_id;
  CREATE INDEX requests_by_source ON requests (source_id);
`;
