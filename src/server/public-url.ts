import { BehestError } from "../core/errors.ts";

/** The address of a tunnel or proxy, without a slash at its end. */
export function checkedUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return `${url.origin}${url.pathname}`.replace(/\/+$/, "");
  throw new BehestError("invalid_argument", `--public-url ${text} is not an HTTP address.`, {
    suggestion: "Give one such as https://behest.example.com.",
  });
}
