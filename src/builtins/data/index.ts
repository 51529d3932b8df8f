export { read } from "./read.ts";
export * from "./rows.ts";
export * from "./write.ts";
