/** A private member is lost when an object is spread, so `{ ...masked, field }` is no longer `Masked`. */
declare class MaskedBrand {
  private readonly masked: true;
}

/**
 * A value with marks in place of its secrets. The store accepts only these, so the compiler rejects code that would
 * store a true value. `Secrets.mask` makes one, and at run time it is the plain value.
 */
export type Masked<T> = T extends object | string ? T & MaskedBrand : T;

/** The type that a value had before it was masked. */
export type Unmasked<T> = T extends MaskedBrand & object ? { [Key in keyof T]: T[Key] } : T;

/** Declares that a value holds no secret: behest made it itself, or it was masked before it got here. */
export const alreadyMasked = <T>(value: T): Masked<T> => value as Masked<T>;

/** A copy of a masked object with some fields changed, to values that are masked too. */
export function withMasked<T extends object>(base: Masked<T>, changes: Masked<Partial<T>>): Masked<T> {
  return alreadyMasked<T>({ ...(base as T), ...changes });
}
