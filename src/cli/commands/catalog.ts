import type { Define } from "./index.ts";

export const search: Define = () => {};

export const list: Define = () => {};

export const inspect: Define = () => {};
