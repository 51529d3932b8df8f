/** The wait that a `Retry-After` header asks for, which it gives in seconds or as a date. */
export function retryAfterMs(header = ""): number | undefined {
  const waitMs = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}
