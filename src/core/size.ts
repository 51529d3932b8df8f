const UNITS: Record<string, number> = { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, tb: 1e12 };

/** Such as `500MB` or `2GB`. A bare number is bytes. */
export type Size = string | number;

export const SIZE = /^(\d+(?:\.\d+)?) ?([kKmMgGtT]?[bB])$/;

export function bytesOf(size: Size): number {
  if (typeof size === "number") return size;
  const [, amount, unit = ""] = SIZE.exec(size) ?? [];
  return Number(amount) * (UNITS[unit.toLowerCase()] ?? Number.NaN);
}
