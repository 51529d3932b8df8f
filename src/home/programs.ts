export { findProgram } from "../platform/programs.ts";
