import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { loopback, sandbox } from "../../support/sandbox.ts";
import { sessionOn } from "../support.ts";

const redirecting = (status, location, html) =>
  loopback((request, response) =>
    request.url === location
      ? response.writeHead(200, { "content-type": "text/html" }).end(html)
      : response.writeHead(status, { location }).end(),
  );

test.each([
  ["POST", 302, "/users/sign_in?next=1", "<p>Welcome</p>"],
  ["POST", 303, "/gate", '<form><input name=p type="password"></form>'],
  ["DELETE", 302, "/login", ""],
  ["GET", 302, "/sso/start", "<p>Welcome</p>"],
])("a %s that a %i sends to the sign-in page %s fails", async (method, status, location, html) => {
  const { url } = await redirecting(status, location, html);
  const calling = (await sessionOn()).call({ effect: "write", http: { method, url: `${url}/orders` } });
  await expect(calling).rejects.toThrow("redirected to a sign-in page");
});

test.each([
  ["/orders", "/orders/7"],
  ["/orders", "/catalogin"],
  ["/logout", "/login"],
])("a POST to %s that leads to %s succeeds", async (path, location) => {
  const { url } = await redirecting(303, location, "<p>Done</p>");
  const output = await (await sessionOn()).call({ effect: "write", http: { method: "POST", url: url + path } });
  expect(output).toBe("<p>Done</p>");
});

test.each([
  [204, { "content-encoding": "gzip" }, undefined, null],
  [200, { "content-encoding": "GZIP" }, gzipSync("[1]"), [1]],
  [200, { "content-type": "application/json; charset=iso-8859-1" }, Buffer.from('["René"]', "latin1"), ["René"]],
])("a %i with %j is read", async (status, headers, body, output) => {
  const { url } = await loopback((_, response) => response.writeHead(status, headers).end(body));
  expect(await (await sessionOn()).call({ http: { url } })).toEqual(output);
});

test("bytes that are asked for as bytes stay compressed", async () => {
  const archive = gzipSync("content");
  const { url } = await loopback((_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(archive));
  const { call, session } = await sessionOn();
  expect(await buffer(session.blobs.read(await call({ http: { url, parse: "binary" } })))).toEqual(archive);
  const box = sandbox();
  await (await box.open()).run("http.download", { url: `${url}/a.tar.gz` }, { yes: true });
  expect(readFileSync(`${box.cwd}/a.tar.gz`)).toEqual(archive);
});

test.each([
  [{ "retry-after": "2" }, true],
  [{}, false],
])("a 403 with %j can be retried: %s", async (headers, retryable) => {
  const { url } = await loopback((_, response) => response.writeHead(403, headers).end());
  await expect((await sessionOn()).call({ http: { url } })).rejects.toMatchObject({ retryable });
});
