import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { loopback } from "../../support/sandbox.ts";
import { sessionOn } from "../support.ts";

const env = { KEY: "key-0123456789" };
const redirect = (response, status, location) => response.writeHead(status, { location }).end();

test("sends what was given and leaves out what was not", async () => {
  const { url, requests } = await loopback((_, response) =>
    response.writeHead(201, { "content-type": "application/json", etag: "v1" }).end('{"id":2512292042121000001}'),
  );
  const { call } = await sessionOn({ env });
  const definition = {
    inputs: { id: {}, note: { optional: true }, owner: { type: "null" } },
    http: {
      method: "POST",
      url: `${url}/orders/\${{ inputs.id }}`,
      headers: { "X-Key": "${{ secrets.KEY }}", "X-Note": "${{ inputs.note }}" },
      body: { id: "${{ inputs.id }}", note: "${{ inputs.note }}", owner: "${{ inputs.owner }}" },
    },
    select: "${{ [result.id, response.status, response.headers.etag] }}",
  };
  expect(await call(definition, { id: 2512292042121000003n, owner: null })).toEqual([2512292042121000001n, 201, "v1"]);
  expect(requests[0]).toMatchObject({
    url: "/orders/2512292042121000003",
    body: '{"id":2512292042121000003,"owner":null}',
    headers: { "x-key": env.KEY, "content-type": "application/json" },
  });
  expect(requests[0].headers).not.toHaveProperty("x-note");
});

test.each([
  [204, {}, "", null],
  [200, { "content-type": "application/json" }, "", null],
  [200, { "content-type": "text/plain" }, "123\n", "123\n"],
  [200, { "content-type": "text/plain; charset=iso-8859-1" }, Buffer.from("café", "latin1"), "café"],
  [200, { "content-type": "text/plain; charset=windows-1252" }, Buffer.from("\x935 \x80\x94", "latin1"), "“5 €”"],
  [200, { "content-type": "application/vnd.api+json", "content-encoding": "gzip" }, gzipSync("[1]"), [1]],
  [
    200,
    { "content-type": "image/png" },
    Buffer.from([137, 0, 255]),
    expect.objectContaining({ bytes: 3, parse: "binary" }),
  ],
])("reads %i %j", async (status, headers, body, value) => {
  const { url } = await loopback((_, response) => response.writeHead(status, headers).end(body));
  expect(await (await sessionOn()).call({ http: { url } })).toEqual(value);
});

test("a reply that differs from its schema is noted, and passed on", async () => {
  const reply = { owner: null, name: 7 };
  const { url } = await loopback(() => reply);
  const { call, logged } = await sessionOn();
  const output = { properties: { owner: { type: "object" }, name: { type: "string" } } };
  expect(await call({ http: { url }, output })).toEqual(reply);
  expect(logged.note).toContain("output.name");
  expect(logged.note).not.toContain("output.owner");
});

test("sends forms, files and blobs", async () => {
  const { url, requests } = await loopback(() => ({}));
  const { call, session } = await sessionOn({ env });
  const post = (http, args = {}) =>
    call({ inputs: { data: { optional: true } }, http: { method: "POST", url, ...http } }, args);
  await post({ encoding: "form", body: { a: "x y&", tags: [1, 2] } });
  await post({ encoding: "multipart", body: { title: "T", file: { filename: "a.txt", content: "hello" } } });
  const large = `${env.KEY} `.repeat(100_000);
  session.secrets.add("KEY", env.KEY);
  await post({ body: "${{ inputs.data }}" }, { data: session.blobs.keep(large) });
  expect(requests[0].body).toBe("a=x%20y%26&tags=1&tags=2");
  const form = await new Response(requests[1].body, { headers: requests[1].headers }).formData();
  expect([form.get("title"), form.get("file").name, await form.get("file").text()]).toEqual(["T", "a.txt", "hello"]);
  expect(requests[2].body === large).toBe(true);
});

describe("a failure", () => {
  test.each([
    [404, {}, { retryable: false, outcomeUnknown: false, message: expect.stringContaining("404 Not Found: why") }],
    [429, { "retry-after": "7" }, { retryable: true, retryAfterMs: 7000 }],
    [503, {}, { retryable: true, retryAfterMs: undefined }],
  ])("with status %i", async (status, headers, failure) => {
    const { url } = await loopback((_, response) => response.writeHead(status, headers).end("why"));
    const { call } = await sessionOn();
    await expect(call({ http: { url } })).rejects.toMatchObject(failure);
    expect(await call({ http: { url, ok_codes: [status] } })).toBe("why");
  });

  test("tells a request that never left from one that was not answered", async () => {
    const { call } = await sessionOn();
    const controller = new AbortController();
    const { url } = await loopback((request, response) => {
      if (request.url === "/hang") controller.abort();
      else if (request.url === "/cut")
        response.writeHead(200, { "content-length": 10 }).write("12", () => response.destroy());
      else response.destroy();
    });
    const post = (address, signal) => call({ http: { method: "POST", url: address } }, {}, signal);
    await expect(post(url.replace("http", "https"))).rejects.toMatchObject({ outcomeUnknown: false });
    await expect(post(url)).rejects.toMatchObject({ retryable: true, outcomeUnknown: true });
    await expect(post(`${url}/cut`)).rejects.toMatchObject({ outcomeUnknown: true });
    await expect(post(`${url}/hang`, controller.signal)).rejects.toMatchObject({ outcomeUnknown: true });
    await expect(post("file:///etc/hosts")).rejects.toMatchObject({ code: 82 });
  });

  test("of a header with a line break sends nothing", async () => {
    const { url, requests } = await loopback(() => ({}));
    await expect((await sessionOn()).call({ http: { url, headers: { a: "1\r\nb: 2" } } })).rejects.toMatchObject({
      code: 82,
    });
    expect(requests).toEqual([]);
  });
});

describe("a redirect", () => {
  const headers = { "X-Key": "${{ secrets.KEY }}" };

  test("takes credentials only to the same origin", async () => {
    const other = await loopback(() => "there");
    const { url, requests } = await loopback((request, response) =>
      redirect(response, 307, request.url === "/" ? "/next" : other.url + request.url),
    );
    const { call } = await sessionOn({ env });
    expect(await call({ http: { url, headers } })).toBe("there");
    expect(requests[1].headers["x-key"]).toBe(env.KEY);
    await expect(call({ http: { url, query: { key: "${{ secrets.KEY }}" } } })).rejects.toThrow(
      "secret in the address",
    );
    await expect(call({ http: { url, method: "POST", body: headers } })).rejects.toThrow("body to be sent on");
    expect(JSON.stringify(other.requests)).not.toContain(env.KEY);
  });

  test("carries the cookies that were set on the way, but not to another origin", async () => {
    const other = await loopback(() => "there");
    const { url, requests } = await loopback((request, response) => {
      response.setHeader("set-cookie", ["session=new; Path=/; Expires=Wed, 01 Jan 2070 00:00:00 GMT", "seen=1"]);
      redirect(response, 302, request.url === "/" ? "/next" : other.url);
    });
    await (await sessionOn()).call({ http: { url, headers: { Cookie: "theme=dark; session=old" } } });
    expect(requests[1].headers.cookie).toBe("theme=dark; session=new; seen=1");
    expect(other.requests[0].headers).not.toHaveProperty("cookie");
  });

  test("is held to the policy's hosts", async () => {
    const other = await loopback(() => "there");
    const { url } = await loopback((_, response) => redirect(response, 302, other.url));
    const { call } = await sessionOn({ config: { policy: { hosts: [new URL(url).host] } } });
    await expect(call({ http: { url } })).rejects.toMatchObject({ type: "denied" });
    expect(other.requests).toEqual([]);
  });

  test("never turns a write into a read that looks like success, and does not loop", async () => {
    const { url } = await loopback((_, response) => redirect(response, 301, "/new"));
    const { call } = await sessionOn();
    await expect(call({ http: { url, method: "POST", body: {} } })).rejects.toThrow("has moved");
    await expect(call({ http: { url } })).rejects.toThrow("loop");
  });
});

describe("pages", () => {
  const pageOf = (request) => Number(new URL(request.url, "http://x").searchParams.get("page") ?? 1);

  test("are joined by number, inside their wrapper", async () => {
    const { url, requests } = await loopback((request) => ({ total: 3, data: [[1, 2], [3]][pageOf(request) - 1] }));
    const paginate = { max_pages: 5, page_param: "page", items: "data" };
    expect(await (await sessionOn()).call({ http: { url, paginate } })).toEqual({ total: 3, data: [1, 2, 3] });
    expect(requests).toHaveLength(2);
  });

  test.each([
    ["count from 0", { page: 0 }, (page) => [[1, 2], [3, 4], [5]][page]],
    ["take 0 for 1", { page: 0 }, (page) => [[1, 2], [1, 2], [3, 4], [5]][page]],
    ["end with 404", {}, (page = 1) => [undefined, [1, 2, 3, 4, 5]][page]],
    ["ignore their number", {}, () => [1, 2, 3, 4, 5]],
  ])("that %s are all there, once", async (_, query, itemsOn) => {
    const { url } = await loopback(
      (request, response) => itemsOn(/page=(\d+)/.exec(request.url)?.[1]) ?? response.writeHead(404).end(),
    );
    const http = { url, query, paginate: { max_pages: 3, page_param: "page" } };
    expect(await (await sessionOn()).call({ http })).toEqual([1, 2, 3, 4, 5]);
  });

  test("are joined by link, and a partial list is never passed off as whole", async () => {
    const { url } = await loopback((request, response) => {
      const page = pageOf(request);
      if (page < 3) response.setHeader("link", `</?page=1>; rel="first", </?page=${page + 1}>; rel="next"`);
      return [page];
    });
    const { call } = await sessionOn();
    expect(await call({ http: { url, paginate: { max_pages: 3 } } })).toEqual([1, 2, 3]);
    const http = { url, paginate: { max_pages: 2 } };
    await expect(call({ http })).rejects.toThrow("more than 2 pages");
    expect(await call({ http, select: "${{ [result, response.partial] }}" })).toEqual([[1, 2], true]);
  });

  test("at another origin get no credentials", async () => {
    const other = await loopback(() => [2]);
    const { url } = await loopback((_, response) => response.setHeader("link", `<${other.url}>; rel=next`) && [1]);
    const http = { url, headers: { Authorization: "${{ secrets.KEY }}" }, paginate: { max_pages: 5 } };
    expect(await (await sessionOn({ env })).call({ http })).toEqual([1, 2]);
    expect(other.requests[0].headers).not.toHaveProperty("authorization");
  });
});

test("the calls of a job share one client-credentials token, which is masked", async () => {
  const { url, requests } = await loopback((request) =>
    request.url === "/token" ? { access_token: "issued-token", expires_in: 3600 } : request.headers.authorization,
  );
  const { call, session } = await sessionOn({ env });
  const http = {
    url,
    auth: {
      client_credentials: {
        token_url: `${url}/token`,
        client_id: "app",
        client_secret: "${{ secrets.KEY }}",
        scope: "read",
      },
    },
  };
  expect(await Promise.all([call({ http }), call({ http })])).toEqual(["Bearer issued-token", "Bearer issued-token"]);
  expect(requests).toHaveLength(3);
  expect(requests[0]).toMatchObject({
    body: "grant_type=client_credentials&scope=read",
    headers: { authorization: `Basic ${btoa(`app:${env.KEY}`)}` },
  });
  expect(session.secrets.redact("issued-token")).toBe("‹secret ACCESS_TOKEN›");
});

test.each([
  ["text/html", "<p>Please sign in</p>", "a web page"],
  ["application/json", '[{"id":1},{"id"', "broken JSON"],
])("a read that promises data fails on %s that holds none, and a write does not", async (type, body, problem) => {
  const { url } = await loopback((_, response) => response.writeHead(200, { "content-type": type }).end(body));
  const { call } = await sessionOn();
  await expect(call({ http: { url }, output: { type: "array" } })).rejects.toThrow(problem);
  expect(await call({ http: { url }, output: { type: "array" }, effect: "write" })).toBe(body);
});
