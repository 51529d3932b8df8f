import type { Define } from "./index.ts";

export const worker: Define = () => {};
