import type { Home } from "../../home/home.ts";

/** Names the secrets that a call can sign in with. The shortest names, such as `SHOP_TOKEN`, are the usual ones. */
export function signInAdvice(home: Home, secrets: Iterable<string>): string {
  const names = [...new Set(secrets)].sort((a, b) => a.length - b.length);
  const usual = names.find((name) => name.endsWith("_TOKEN")) ?? names[0];
  const others = names.filter((name) => name !== usual);
  return `set ${usual} in ${home.file(".env")}${others.length > 0 ? ` (it also reads ${others.join(", ")})` : ""}.`;
}
