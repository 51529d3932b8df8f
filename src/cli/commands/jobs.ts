import type { Define } from "./index.ts";

export const jobs: Define = () => {};
