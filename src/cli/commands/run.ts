import type { Define } from "./index.ts";

export const run: Define = () => {};
