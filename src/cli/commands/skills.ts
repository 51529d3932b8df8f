import type { Define } from "./index.ts";

export const skills: Define = () => {};
