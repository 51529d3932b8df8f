import type { Home } from "../home/home.ts";

/** Nobody is there to page, edit or answer, so a program that would wait for that fails or goes on. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  SYSTEMD_PAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "false",
  GIT_SEQUENCE_EDITOR: "false",
  GIT_TERMINAL_PROMPT: "0",
  GH_PROMPT_DISABLED: "1",
  NO_COLOR: "1",
  TERM: "dumb",
};

export function baseEnvironment(home: Home): Record<string, string> {
  const keys = home.ownKeys;
  const dropped = [...keys, "FORCE_COLOR", "CLICOLOR_FORCE"];
  // A key is often exported under a second name. A short one is a stand-in for a local server, and may be any word.
  const keyValues = keys.map((name) => home.variable(name)).filter((value) => value && value.length >= 12);
  const inherited = Object.entries(home.inherited).flatMap(([name, value]) =>
    value === undefined || dropped.includes(name) || keyValues.includes(value) ? [] : [[name, value]],
  );
  return { ...Object.fromEntries(inherited), ...UNATTENDED };
}
