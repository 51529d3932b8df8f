// npm runs this before it builds SQLite for a tarball or a git URL.
import { requireCompiler } from "./build-tools.mjs";

requireCompiler();
