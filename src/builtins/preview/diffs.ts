// Decides what a preview may show of a file's content, and how much of it.
import { Readable } from "node:stream";
import { text as readText } from "node:stream/consumers";
import { LARGEST_SETTINGS_BYTES } from "../../drivers/file-secrets.ts";
import { decodeText, decodeUtf8, EncodingError } from "../../home/encoding.ts";
import { isSettingsFile } from "../../secrets/credential-files.ts";
import { credentialsInSettings } from "../../secrets/find.ts";
import { plainMark, replacePlainMarks } from "../../secrets/marks.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { BINARY_PROBE_BYTES, kindOf } from "../files/read-text.ts";
import type { Bytes } from "./bytes.ts";
import type { Edit, NotedChange } from "./memory-disk.ts";
import { endOf, remark, type TextEnd, unifiedDiff } from "./unified-diff.ts";

const MAX_FILE_BYTES = 16e6;
/** For all the diffs of one preview, which are stored with its job. */
const BUDGET = { characters: 4e6, milliseconds: 10_000 };
/** Stands for a secret while an edit is tried. It is a character for private use, which no pattern is likely to match. */
const STAND_IN = "\uf8f0";

const leftOut = (reason: string) => remark(`The diff is left out, because ${reason}.`);

const TOUCHES_SECRET = leftOut("it could give away a secret that is in this file");
const TOO_LARGE = leftOut(`the file is larger than ${MAX_FILE_BYTES / 1e6} MB`);
const OVER_BUDGET = leftOut("this preview has too many changes to show them all");

export class Diffs {
  readonly #secrets: Secrets;
  readonly #spent = { characters: 0, milliseconds: 0 };
  /** The masked ends of UTF-8 files that were added to, so that a thousand additions do not read a file a thousand times. */
  readonly #ends = new WeakMap<Bytes, TextEnd>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** The masked diff of a change, or a remark on why it is left out. There is none for what is not text. */
  async of(change: NotedChange, name: string): Promise<string | undefined> {
    const started = performance.now();
    const diff = await this.#diff(change, name).catch(remarkIfUnreadable);
    this.#spent.milliseconds += performance.now() - started;
    if (diff !== OVER_BUDGET) this.#spent.characters += diff?.length ?? 0;
    return diff;
  }

  async #diff({ change, content }: NotedChange, name: string): Promise<string | undefined> {
    if (!content) return undefined;
    const { file, before, after, edit, added } = content;
    if (file.hidden === "credentials") return undefined;
    const mayHoldAlteredSecret = file.hidden !== undefined;
    // Until this edit is known to leave every secret whole, no later diff may show its result.
    if (edit) file.hidden = "altered secret";

    const sides = [before, after];
    if (sides.some(({ size }) => size === undefined) || !sides.every(mayBeText)) return undefined;
    if (sides.some(({ size = 0 }) => size > MAX_FILE_BYTES)) return TOO_LARGE;
    const isSpent = this.#spent.characters > BUDGET.characters || this.#spent.milliseconds > BUDGET.milliseconds;
    if (isSpent || !before.isKnown || !after.isKnown) return OVER_BUDGET;
    if (mayHoldAlteredSecret) return TOUCHES_SECRET;

    const end = this.#ends.get(before);
    if (end && added && decodeUtf8(added)) {
      const longer = this.#secrets.redact(end.text + added.toString());
      this.#ends.set(after, endOf(longer, end.linesAbove));
      return unifiedDiff(name, end.text, longer, end.linesAbove);
    }

    const [oldText, newText] = [await textOf(before), await textOf(after)];
    if (oldText === undefined || newText === undefined) return undefined;
    // Masking comes first, because a diff would cut a secret of several lines into parts that no mask knows.
    const [oldMasked, newMasked] = [this.#secrets.redact(oldText), this.#secrets.redact(newText)];
    if (edit && oldMasked !== oldText && !(await leavesSecretsAlone(edit, oldMasked, newMasked))) return TOUCHES_SECRET;
    file.hidden = undefined;
    const [oldShown, newShown] = this.#withoutOwnCredentials(name, oldMasked, newMasked);
    if (added && decodeUtf8(after.read())) this.#ends.set(after, endOf(newShown));

    if (oldShown !== newShown) return unifiedDiff(name, change === "added" ? undefined : oldShown, newShown);
    if (change === "added") return undefined;
    if (oldText !== newText) return remark("Only a secret changes.");
    return remark(before.read().equals(after.read()) ? "The content stays the same." : "Only the encoding changes.");
  }

  /**
   * A script can change a settings file that no step has named, or give it a new password. These credentials are masked
   * in that file's diff alone, since whoever writes the file could otherwise hide any text from the reviewer.
   */
  #withoutOwnCredentials(name: string, ...texts: [string, string]): [string, string] {
    const searched = isSettingsFile(name) ? texts.filter(({ length }) => length <= LARGEST_SETTINGS_BYTES) : [];
    const found = searched.flatMap(credentialsInSettings);
    if (found.length === 0) return texts;
    const own = this.#secrets.fresh();
    own.learn(found, "data");
    return [own.redact(texts[0]), own.redact(texts[1])];
  }
}

/** A file can be replaced by someone who may not read it. */
function remarkIfUnreadable(error: NodeJS.ErrnoException): string {
  if (error.syscall === undefined) throw error;
  return leftOut("the file cannot be read");
}

function mayBeText(bytes: Bytes): boolean {
  if (!bytes.isKnown) return true;
  const kind = kindOf(bytes.read(0, BINARY_PROBE_BYTES));
  return kind === "plain" || kind === "utf-16";
}

async function textOf(bytes: Bytes): Promise<string | undefined> {
  try {
    return (await decodeText(bytes.read(), "")).text;
  } catch (error) {
    if (error instanceof EncodingError) return undefined;
    throw error;
  }
}

/**
 * An edit can respell a secret, by changing one letter of it or by copying a part, and no mask would know the result.
 * So the edit is tried on the text without its secrets. If that gives what would be shown, nothing of them is in it.
 */
async function leavesSecretsAlone(edit: Edit, oldShown: string, newShown: string): Promise<boolean> {
  const names = new Set<string>();
  const withoutSecrets = replacePlainMarks(oldShown, (name) => {
    names.add(name);
    return STAND_IN;
  });
  const edited = await edit(Buffer.from(withoutSecrets));
  const expected = edited ? await readText(Readable.from(edited)) : withoutSecrets;
  return expected === replacePlainMarks(newShown, (name) => (names.has(name) ? STAND_IN : plainMark(name)));
}
