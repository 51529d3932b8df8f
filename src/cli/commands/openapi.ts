import type { Define } from "./index.ts";

export const openapi: Define = () => {};
