import type { Define } from "./index.ts";

export const completion: Define = () => {};
