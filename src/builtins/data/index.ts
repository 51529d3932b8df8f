export { read } from "./read.ts";
export * from "./rows.ts";
export { set } from "./set.ts";
export * from "./write.ts";
