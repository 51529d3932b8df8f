export default `
  -- A term's postings are split into blocks of neighbouring keys, so that a change rewrites only a small row.
  CREATE TABLE postings (
    term TEXT NOT NULL,
    block INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (term, block)
  ) WITHOUT ROWID;

  -- Vectors outlive the rows of capabilities, so that loading a manifest again embeds only what was reworded.
  CREATE TABLE vectors (
    model TEXT NOT NULL,
    digest TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (model, digest)
  );
`;
