import { mapValues } from "../../core/value.ts";
import type { Home } from "../../home/home.ts";
import type { McpServer } from "../../plan/capability.ts";
import { assignsCredential, namesCredential } from "../../secrets/credentials.ts";
import { isAddress, SecretExtractor, secretSlot, toTemplate } from "../../secrets/extract.ts";

/** Lets `${{ secrets.NAME }}` through in a server that the user typed. In an imported file it stays plain text. */
export const slotSecretReferences = (server: McpServer): McpServer =>
  JSON.parse(JSON.stringify(server), (_, value) =>
    typeof value === "string" ? value.replace(/\$\{\{\s*secrets\.(\w+)\s*\}\}/g, secretSlot("$1")) : value,
  );

/** A server's definition with `${{ secrets.NAME }}` in place of its credentials. */
export function extractServerSecrets(home: Home, name: string, given: McpServer) {
  const extractor = new SecretExtractor(home, `MCP_${name}`);
  const argument = (text: string, index: number, all: string[]): string => {
    if (isAddress(text)) return extractor.inAddress(text);
    const [, prefix, label, value] = /^(-{0,2}([\w-]+)(?:=|: *))(.+)$/s.exec(text) ?? [];
    if (label && value && (namesCredential(label) || isAddress(value))) return prefix + extractor.named(label, value);
    if (text.startsWith("{") && assignsCredential(text)) return extractor.extract("settings", text);
    const flag = /^--([\w-]+)$/.exec(all[index - 1] ?? "")?.[1];
    // A switch such as `--no-auth` or `--use-oauth` takes no value, so the word after it is not its credential.
    const isSwitch = flag === undefined || /^no-|auth$/i.test(flag) || text.startsWith("-");
    return !isSwitch && namesCredential(flag) ? extractor.named(flag, text) : text;
  };
  const fields = (values: Record<string, string>) =>
    mapValues(values, (text, key) => toTemplate(extractor.named(key, text)));

  const { command, args, env, cwd, url, headers, ...rest } = given;
  const server: McpServer = {
    ...(command && { command: toTemplate(command) }),
    ...(args && { args: args.map(argument).map(toTemplate) }),
    ...(env && { env: fields(env) }),
    ...(cwd && { cwd: toTemplate(cwd) }),
    ...(url && { url: toTemplate(extractor.inAddress(url)) }),
    ...(headers && { headers: fields(headers) }),
    ...rest,
  };
  return { server, secrets: extractor.secrets };
}
