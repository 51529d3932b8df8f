import type { Define } from "./index.ts";

export const execute: Define = () => {};
