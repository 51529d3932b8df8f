import type { Define } from "./index.ts";

export const repair: Define = () => {};
