export * from "./formats.ts";
export * from "./rows.ts";
