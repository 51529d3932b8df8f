// Plans that several of the browser tests use.

/** Deletes the files that it finds in logs/. */
export const CLEAN = {
  description: "Delete the logs",
  steps: [
    { id: "old", use: "fs.find", with: { path: "logs" } },
    { id: "remove", use: "fs.delete", for_each: "${{ steps.old.output }}", with: { path: "${{ item.path }}" } },
  ],
};

/** Writes a note, and then deletes a file whose name it learns only from that write. */
export const TWO_WAITS = {
  steps: [
    { id: "note", use: "fs.write", with: { path: "note.txt", content: "x" } },
    { id: "drop", use: "fs.delete", with: { path: "${{ steps.note.output.path }}" } },
  ],
};

/** Adds a line to a file, so that each run can be counted. */
export const appending = (content = "ran", path = "runs.txt") => ({
  description: "Note a run",
  steps: [{ id: "note", use: "fs.append", with: { path, content } }],
});
