import type { Schema } from "../../core/schema.ts";
import { mapValues } from "../../core/value.ts";
import type { McpServer } from "../../plan/capability.ts";
import {
  choice,
  count,
  flag,
  type InputsOf,
  inputOfType,
  type OperationInput,
  text,
  textFields,
  texts,
} from "../inputs.ts";
import { operation } from "../operation.ts";

export const serverFields = {
  url: text("url", "the address of a remote server"),
  command: text("command", "the program that serves over stdio"),
  args: texts("args"),
  env: textFields("env", "variables for the program"),
  headers: textFields("headers", "headers to send"),
  transport: choice(["http", "sse"])("transport", "by default http, then sse if that is refused", { label: "kind" }),
  protocol: text("protocol", "`auto` for the newest that the server has, or one such as 2026-07-28", {
    label: "revision",
  }),
};

const server = inputOfType<McpServer>({
  type: "object",
  properties: mapValues<OperationInput, Schema>(serverFields, ({ schema }) => schema),
})("server", "its text may name `${{ secrets.NAME }}`", { notIn: ["cli"] });

const trust = flag("trust", "believe the server's own hints, so that the tools it calls read-only run without asking");
const timeout = text("timeout", "the longest that a call may take (default: 10m)", {
  label: "duration",
  notIn: ["http"],
});

export const mcpOperations = {
  add: operation({
    summary: "Add a server's tools as NAME.TOOL",
    role: "owner",
    args: [text("name", "the namespace of its tools"), server],
    options: [timeout, trust],
    http: [
      { at: "POST /api/mcp", flatten: "server" },
      { at: "PUT /api/mcp/:name", name: "mcp.replace", flatten: "server" },
    ],
  }),
  importFile: operation({
    summary: "Add the servers in the settings of Claude Desktop, Cursor or VS Code",
    role: "owner",
    args: [text("file", "a JSON file with `mcpServers`")],
    options: [{ ...timeout, notIn: ["cli"] }, trust],
  }),
  login: operation({
    summary: "Sign in to a remote server with OAuth",
    role: "owner",
    args: [text("name")],
    options: [
      count("port", "the loopback port that the browser returns to", { label: "number" }),
      text("scope", "what to ask for, in place of what the server suggests", { label: "scopes" }),
      text("clientId", "a client that you have registered", { label: "id" }),
      text("clientSecret", "that client's secret", { label: "secret" }),
    ],
  }),
  logout: operation({ summary: "Forget a remote server's tokens", role: "owner", args: [text("name")] }),
};

export type McpInputs = InputsOf<typeof mcpOperations>;
