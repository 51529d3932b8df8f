export default `
  CREATE TABLE plans (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    direct INTEGER NOT NULL,
    status TEXT,
    review TEXT,
    summary TEXT NOT NULL,
    plan TEXT NOT NULL
  );
  CREATE INDEX plans_listed ON plans (seq) WHERE NOT direct;
  CREATE INDEX plans_by_status ON plans (status) WHERE status IS NOT NULL;
`;
