import type { BlobRef } from "../core/blob.ts";
import type { Call } from "../drivers/driver.ts";
import type { BuiltinTypes } from "./types.generated.ts";

export type BuiltinId = keyof BuiltinTypes;

/** A call with these arguments. A helper that reads only a few of them, or none, names just those. */
export type CallWith<Args = unknown> = Omit<Call, "args"> & { args: Args };

/** A call of one built-in, with the arguments that its manifest declares. */
export type BuiltinCall<Id extends BuiltinId> = CallWith<BuiltinTypes[Id]["args"]>;

/** The function behind `builtin: ID`. */
export type Builtin<Id extends BuiltinId> = (call: BuiltinCall<Id>) => Promise<BuiltinTypes[Id]["output"] | BlobRef>;
