import { findProgram } from "../../platform/programs.ts";
import type { Guard } from "../../policy/guard.ts";

/** Those that a script often needs, and that not every machine has. */
const COMMON_PROGRAMS =
  `python3 node perl ruby git jq yq rg sqlite3 curl wget zip unzip xz zstd 7z rsync ffmpeg magick convert
  exiftool pandoc pdftotext libreoffice docker kubectl gh make npm uv cargo go java`.split(/\s+/);

function isAllowed(guard: Guard, program: string): boolean {
  try {
    guard.program(program, true);
    return true;
  } catch {
    return false;
  }
}

/** The common programs that are installed, and that the policy lets a step start. */
export const installedPrograms = (guard: Guard, env: NodeJS.ProcessEnv): string[] =>
  COMMON_PROGRAMS.filter((program) => findProgram(program, env) && isAllowed(guard, program));
