import type { Define } from "./index.ts";

export const sync: Define = () => {};
