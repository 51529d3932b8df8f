/** What each bundled manifest and plan defines, as JSON, by its file's fingerprint. The build fills this in. */
export default {} as Record<string, string>;
