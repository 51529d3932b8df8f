import { toJson } from "../../core/value.ts";
import { type Mcp, namespaceOf } from "../../plan/capability.ts";
import type { Driver } from "../driver.ts";
import { Connection } from "./connection.ts";
import { markBigIntegers } from "./remote.ts";
import { toOutput } from "./result.ts";

/** The step's timeout ends a call, through its signal; the SDK's own, of a minute, must not. */
const NO_TIMEOUT = 2 ** 31 - 1;

export const callMcp: Driver = async ({ capability, args, signal, log, session }) => {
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
  return toOutput(tool, result, session);
};
