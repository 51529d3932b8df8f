import type { Define } from "./index.ts";

export const init: Define = () => {};

export const config: Define = () => {};

export const doctor: Define = () => {};
