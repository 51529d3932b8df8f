import type { Define } from "./index.ts";

export const serve: Define = () => {};
