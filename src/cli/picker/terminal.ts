import { on } from "node:events";
import { emitKeypressEvents } from "node:readline";
import type { Picker, PickerChoice } from "./picker.ts";
import { draw } from "./screen.ts";

const ENTER_SCREEN = "\x1b[?1049h\x1b[?25l";
const LEAVE_SCREEN = "\x1b[?25h\x1b[?1049l";

/** Runs a picker on the terminal's second screen until a key ends it. It draws on stderr, so stdout can be redirected. */
export async function pick(picker: Picker, program: string): Promise<PickerChoice> {
  const { stdin, stderr } = process;
  const paint = () => {
    const lines = draw(picker, program, { columns: (stderr.columns || 80) - 1, rows: stderr.rows || 24 });
    stderr.write(`\x1b[H${lines.join("\x1b[K\r\n")}\x1b[J`);
  };
  emitKeypressEvents(stdin);
  stdin.setRawMode(true);
  stderr.on("resize", paint).write(ENTER_SCREEN);
  try {
    paint();
    for await (const [, key] of on(stdin.resume(), "keypress", { close: ["end"] })) {
      const pressed = picker.press(key);
      paint();
      const outcome = await pressed;
      if (outcome) return outcome;
      paint();
    }
    return "quit";
  } finally {
    stderr.off("resize", paint).write(LEAVE_SCREEN);
    stdin.setRawMode(false).pause();
  }
}

/** Asks the terminal to put text on the clipboard, which also works over SSH. */
export function copy(text: string): void {
  process.stderr.write(
    `\x1b]52;c;${Buffer.from(text).toString("base64")}\x07Sent the manifest to the terminal's clipboard.\n`,
  );
}
