import type { Define } from "./index.ts";

export const tokens: Define = () => {};
