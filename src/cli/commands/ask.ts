import type { Define } from "./index.ts";

export const ask: Define = () => {};
