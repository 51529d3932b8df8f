import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isCredentialFile, isSettingsFile } from "../secrets/credential-files.ts";
import { credentialsInFile, credentialsInSettings, type Found, valuesInFile } from "../secrets/find.ts";
import type { Secrets } from "../secrets/secrets.ts";

/** A project's programs load these by themselves, and may print what is in them. */
const PROJECT_FILES = [".env", ".env.local", ".env.development", ".env.production", ".envrc", ".npmrc"];
const LARGEST_FILE_BYTES = 16 * 1024 * 1024;
/** Ordinary files are read an extra time for their credentials, so that is kept to what settings amount to. */
export const LARGEST_SETTINGS_BYTES = 256 * 1024;
const MOST_SETTINGS_FILES = 200;

function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : repositoryAround(dirname(folder));
}

/** A step may decode the file in any way, so it is read here in each way that gives other text. */
function readingsOf(bytes: Buffer): string[] {
  if (!bytes.includes(0)) return [...new Set([bytes.toString("utf8"), bytes.toString("latin1")])];
  const littleEndian = bytes.subarray(0, bytes.length - (bytes.length % 2));
  return [littleEndian.toString("utf16le"), Buffer.from(littleEndian).swap16().toString("utf16le")];
}

/** Teaches a job's `Secrets` what is in credential files, before a step can print or return it. */
export class FileSecrets {
  readonly #secrets: Secrets;
  readonly #cwd: string;
  #knowsProject = false;
  #settingsFiles = 0;

  constructor(secrets: Secrets, cwd: string) {
    this.#secrets = secrets;
    this.#cwd = cwd;
  }

  /** For a file that a step is about to read. Every value of a credential file is masked, and the credentials in settings. */
  learnFile(path: string): void {
    if (isCredentialFile(path)) this.#learn(path, valuesInFile);
    else if (isSettingsFile(path) && ++this.#settingsFiles <= MOST_SETTINGS_FILES) {
      this.#learn(path, credentialsInSettings, LARGEST_SETTINGS_BYTES);
    }
  }

  /** For the files of the working folder and of its repository. Only their credentials are masked. */
  learnProject(): void {
    if (this.#knowsProject) return;
    this.#knowsProject = true;
    for (const folder of new Set([this.#cwd, repositoryAround(this.#cwd) ?? this.#cwd])) {
      const paths = PROJECT_FILES.map((name) => join(folder, name));
      for (const path of paths.filter(existsSync)) this.#learn(path, credentialsInFile);
    }
  }

  #learn(path: string, find: (text: string) => Found[], largest = LARGEST_FILE_BYTES): void {
    let bytes: Buffer;
    try {
      const stats = statSync(path);
      // Reading a named pipe would take its content from the step.
      if (!stats.isFile() || stats.size > largest) return;
      bytes = readFileSync(path);
    } catch {
      // What cannot be read here cannot be read by the step either, which will say so.
      return;
    }
    for (const text of readingsOf(bytes)) this.#secrets.learn(find(text), "data");
  }
}
