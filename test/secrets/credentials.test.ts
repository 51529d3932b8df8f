import { expect, test } from "vitest";
import { isCredential, withoutUrlCredentials } from "../../src/secrets/credentials.ts";

const VALUE = "made-up-value";

test.each([
  ...["GITHUB_TOKEN", "PGPASSWORD", "SHOP_COOKIE", "SHOP_AUTH", "API_KEY_PROD", "DB_PASS2", "SENTRY_DSN", "API_KEYS"],
  ...["x-api-key", "accessToken", "Authorization", "client_secret", "key", "sig"],
])("%s holds a credential", (name) => {
  expect(isCredential(name, VALUE)).toBe(true);
});

test.each([
  ...["PWD", "SSH_AUTH_SOCK", "TOKEN_FILE", "AWS_ACCESS_KEY_ID", "GIT_CONFIG_KEY_0", "GIT_AUTHOR_NAME", "XAUTHORITY"],
  ...["KEY_LAYOUT", "sortKey", "page_token", "author", "keyboard", "passenger"],
])("%s does not", (name) => {
  expect(isCredential(name, VALUE)).toBe(false);
});

test.each([
  ["USE_AUTH", "true", false],
  ["MAX_TOKENS", "100000", false],
  ["SSH_KEY", "~/.ssh/id", false],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/keys/app.json", false],
  ["AWS_SECRET", "/abc/DEF123", true],
])("%s=%s: %s", (name, value, expected) => {
  expect(isCredential(name, value)).toBe(expected);
});

test("a URL is shown without its password and its keys", () => {
  expect(withoutUrlCredentials("https://ann:pw@a.example/x?page=2&api_key=k&sig=s")).toBe(
    "https://a.example/x?page=2&api_key=…&sig=…",
  );
});
