import { flag, type InputsOf, limit, optional, text } from "../inputs.ts";
import { operation } from "../operation.ts";
import { inputValues, launchOptions } from "./common.ts";

const capabilityId = text("id", "a capability's id, such as git.log", { joinedBy: "." });

export const catalogOperations = {
  search: operation({
    summary: "Find capabilities by what they do",
    role: "viewer",
    args: [text("words", "what you want to do", { joinedBy: " " })],
    options: [limit(10), text("namespace", "look only here", { label: "name" })],
    http: [{ at: "GET /api/search", name: "search", rename: { words: "q" }, aliases: { query: "q", words: "q" } }],
  }),
  namespaces: operation({
    summary: "List the namespaces",
    role: "viewer",
    http: [{ at: "GET /api/tree", name: "tree.namespaces" }],
  }),
  children: operation({
    summary: "List what is one level under a namespace or a resource",
    role: "viewer",
    args: [text("path", "such as shop or shop.order")],
    http: [
      { at: "GET /api/tree/:ns", name: "tree.resources", pathAs: "path" },
      { at: "GET /api/tree/:ns/:res", name: "tree.actions", pathAs: "path" },
    ],
  }),
  list: operation({
    summary: "List capabilities",
    role: "viewer",
    args: [optional(text("namespace", "a namespace, or a path in one", { joinedBy: "." }))],
    options: [flag("disabled", "also those that are switched off", { notIn: ["cli"] })],
    http: [{ at: "GET /api/commands", name: "commands.list" }],
  }),
  inspect: operation({
    summary: "Show what a capability takes, gives and does",
    role: "viewer",
    args: [capabilityId],
    http: [
      { at: "GET /api/commands/:id", name: "commands.show" },
      { at: "GET /api/command/:ns/:res/:act", name: "tree.command", pathAs: "id" },
      { at: "GET /api/command/:ns/:act", name: "tree.action", pathAs: "id" },
    ],
  }),
  run: operation({
    summary: "Call one capability, as a job of one step",
    role: "agent",
    args: [capabilityId, optional(inputValues)],
    options: launchOptions,
    startsJob: true,
    http: [{ at: "POST /api/run", name: "run", aliases: { args: "inputs", command: "id" } }],
  }),
};

export type CatalogInputs = InputsOf<typeof catalogOperations>;
