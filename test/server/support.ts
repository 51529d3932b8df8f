import { request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listen } from "../../src/server/server.ts";
import { sandbox } from "../support/sandbox.ts";
import { shop } from "../support/shop.ts";

export const OWNER = "the-owners-own-token";

const node = (script) => ({ argv: [process.execPath, "-e", script] });

export const chores = {
  namespace: "chores",
  capabilities: {
    wait: {
      description: "Wait until the file go exists",
      effect: "read",
      exec: node('setInterval(() => fs.existsSync("go") && process.exit(0), 20)'),
    },
    flaky: {
      description: "Fail until the file go exists",
      effect: "read",
      exec: node('process.exit(fs.existsSync("go") ? 0 : 3)'),
    },
  },
};

export function stocked(variables = {}) {
  const box = sandbox({ BEHEST_TOKEN: OWNER, ...variables });
  box.writeHome("capabilities/shop.yaml", shop);
  box.writeHome("capabilities/chores.yaml", chores);
  return box;
}

/** Calls `api("POST /api/run", body)`. It uses node:http, as fetch sends no Host of a test's choosing. */
export const client =
  (url, token) =>
  (line, body, headers = {}) =>
    new Promise((resolve, reject) => {
      const [method, path] = line.split(" ");
      const options = { method, path, headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers } };
      request(url, options, async (response) => {
        const raw = await text(response);
        const parsed = response.headers["content-type"]?.includes("json") ? JSON.parse(raw) : {};
        resolve({ ...parsed, status: response.statusCode, headers: response.headers, raw });
      })
        .on("error", reject)
        .end(typeof body === "object" ? JSON.stringify(body) : body);
    });

/** A server on a free port, with the shop and the chores. */
export async function served({ variables, ...options } = {}) {
  const box = stocked(variables);
  const behest = await box.open();
  const server = await listen(behest, { port: 0, ...options });
  const { stop } = server;
  onTestFinished(stop);
  const tokenFor = async (name, settings) => (await behest.tokens.create(name, settings)).token;
  return {
    box,
    behest,
    stop,
    url: server.local,
    tokenFor,
    owner: client(server.local, OWNER),
    as: async (name, role) => client(server.local, await tokenFor(name, { role })),
  };
}
