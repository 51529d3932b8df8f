// The MCP driver calls one tool of a server. connection.ts keeps the server for the length of a job, over stdio.ts or
// remote.ts. result.ts reads the tool's answer, and login.ts signs in with OAuth.

import { toJson } from "../../core/value.ts";
import { type Mcp, namespaceOf } from "../../plan/capability.ts";
import type { Driver } from "../driver.ts";
import { Connection } from "./connection.ts";
import { markBigIntegers } from "./remote.ts";
import { toOutput } from "./result.ts";

/** The SDK would end a call after a minute. Only the step's timeout should end it, which it does through the signal. */
const NO_TIMEOUT = 2 ** 31 - 1;

export const callMcp: Driver = async (call) => {
  const { capability, args, signal, log, session } = call;
  const { server, tool } = capability.mcp as Mcp;
  const connection = await session.shared(
    `mcp ${toJson(server)}`,
    async () => new Connection(session, namespaceOf(capability.id), server),
    (opened) => opened.close(),
  );
  const result = await connection.request(signal, (client) =>
    client.callTool(
      { name: tool, arguments: server.url ? markBigIntegers(args) : args },
      {
        signal,
        timeout: NO_TIMEOUT,
        onprogress: ({ message, progress, total }) => log("note", message ?? `${progress} of ${total ?? "?"}`),
      },
    ),
  );
  return toOutput(tool, result, call);
};
