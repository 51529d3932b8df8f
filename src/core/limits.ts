/** Set above what people really bring, so that a mistake is refused at once and does not exhaust the machine. */
export const LIMITS = {
  /** Steps in one plan, with those of the plans nested in it. */
  steps: 50_000,
  /** Named plans within named plans. */
  nesting: 8,
  /** Items in one `for_each`. */
  fan_out: 100_000,
  /** Tries of one step. */
  attempts: 100,
  /** Lists and objects within each other, in a plan or a manifest. */
  depth: 100,
  /** Bytes in a plan, a manifest or an imported document. */
  file_bytes: 64 * 1024 * 1024,
};

/** Whether lists and objects are nested in one another more than `room` deep. */
export const tooDeep = (data: unknown, room: number): boolean =>
  typeof data === "object" &&
  data !== null &&
  (room === 0 || Object.values(data).some((part) => tooDeep(part, room - 1)));
