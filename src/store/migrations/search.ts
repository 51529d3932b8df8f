export default `
  -- A term's postings are split into blocks of neighbouring keys, so that a change rewrites only a small row.
  CREATE TABLE postings (
    term TEXT NOT NULL,
    block INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (term, block)
  );

  -- A vector outlives its capability's row, so that loading a manifest again embeds only what was reworded.
  CREATE TABLE vectors (
    key INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    vector BLOB NOT NULL
  );
  CREATE INDEX vectors_by_digest ON vectors (digest);
`;
