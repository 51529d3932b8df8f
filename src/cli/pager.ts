import { execa } from "execa";
import { split } from "shlex";

/**
 * Shows a long text in `$PAGER`, or else in `less`, and returns when the person leaves it.
 * Where no pager starts, the text is printed whole.
 */
export async function page(text: string, terminal: NodeJS.WriteStream & { fd: 1 | 2 }, signal?: AbortSignal) {
  const [pager, ...args] = split(process.env.PAGER ?? "less");
  if (!pager || process.env.TERM === "dumb") return void terminal.write(`${text}\n`);
  const { failed, isCanceled } = await execa(pager, args, {
    input: `${text}\n`,
    stdout: terminal.fd,
    stderr: "inherit",
    // As git does: keep the colours, leave the text on the screen, and do not wait if it all fits.
    env: { LESS: `${process.env.LESS ?? "-FX"} -R` },
    cancelSignal: signal,
    reject: false,
  });
  if (failed && !isCanceled) terminal.write(`${text}\n`);
}
