import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { isCredentialFile } from "../../src/secrets/credential-files.ts";

const folder = mkdtempSync(join(tmpdir(), "behest-credential-files-"));
afterAll(() => rmSync(folder, { recursive: true }));
const at = (name: string) => join(folder, name);
const pem = (kind: string) => `-----BEGIN ${kind}-----\nbWFkZSB1cA==\n-----END ${kind}-----\n`;

test.each([
  ...[".env", ".ENV", ".env.local", "app/.env.production", "prod.env", ".envrc", ".netrc", ".npmrc", ".pgpass"],
  ...[".ssh/id_ed25519", ".ssh/work", "id_rsa.bak", "site.p12", ".git-credentials", ".aws/credentials"],
  ...[".kube/config", ".docker/config.json", ".config/gh/hosts.yml", "terraform.tfstate", "config/secrets.yml"],
])("%s holds credentials", (name) => expect(isCredentialFile(at(name))).toBe(true));

test.each([
  ...[".env.example", ".env.sample", ".env.local.template", "env.ts", ".env.d.ts", "environment.yml", "secrets.md"],
  ...[".ssh/id_ed25519.pub", ".ssh/known_hosts", ".ssh/config", ".aws/config", "src/credentials.ts", "package.json"],
])("%s holds none", (name) => expect(isCredentialFile(at(name))).toBe(false));

test("a private key is one under any name, and a certificate is not", () => {
  writeFileSync(at("deploy"), pem("OPENSSH PRIVATE KEY"));
  writeFileSync(at("both.pem"), pem("CERTIFICATE") + pem("PRIVATE KEY"));
  writeFileSync(at("robot.json"), JSON.stringify({ private_key: pem("PRIVATE KEY") }));
  writeFileSync(at("cert.pem"), pem("CERTIFICATE"));
  const names = ["deploy", "both.pem", "robot.json", "cert.pem"];
  expect(names.map((name) => isCredentialFile(at(name)))).toEqual([true, true, true, false]);
});

test("a link counts as its target, and a folder called .env does not count", () => {
  mkdirSync(at("python/.env"), { recursive: true });
  writeFileSync(at("python/.netrc"), "machine example.test password made-up");
  symlinkSync(at("python/.netrc"), at("notes.log"));
  expect(isCredentialFile(at("notes.log"))).toBe(true);
  expect(isCredentialFile(at("python/.env"))).toBe(false);
});
