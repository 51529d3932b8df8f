import type { Define } from "./index.ts";

export const mcp: Define = () => {};
