import type { Define } from "./index.ts";

export const sources: Define = () => {};
