import type { Define } from "./index.ts";

export const plugins: Define = () => {};
