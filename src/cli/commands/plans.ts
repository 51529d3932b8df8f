import type { Define } from "./index.ts";

export const plan: Define = () => {};

export const plans: Define = () => {};
