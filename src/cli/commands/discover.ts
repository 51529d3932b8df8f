import type { Define } from "./index.ts";

export const discover: Define = () => {};

export const configure: Define = () => {};
