import type { CommandTable } from "../action.ts";

const catalog = () => import("./catalog.ts");
const plans = () => import("./plans.ts");
const settings = () => import("./settings.ts");
const project = () => import("./project.ts");
const discover = () => import("./discover.ts");

/** Only the command that is called is loaded. */
export const COMMANDS: CommandTable = {
  ask: ["Plan and run", "Turn a request into a plan, to review and run", async () => (await import("./ask.ts")).ask],
  plan: ["Plan and run", "Check, store and show a plan, running nothing", async () => (await plans()).plan],
  execute: ["Plan and run", "Run or replay a plan as a new job", async () => (await import("./execute.ts")).execute],
  run: ["Plan and run", "Call one capability", async () => (await import("./run.ts")).run],
  undo: ["Plan and run", "Take a job's changes back", async () => (await import("./undo.ts")).undo],
  plans: ["Plan and run", "Review stored plans", async () => (await plans()).plans],
  jobs: ["Plan and run", "Show, approve, cancel and audit jobs", async () => (await import("./jobs.ts")).jobs],
  schedules: ["Plan and run", "Run plans at set times", async () => (await import("./schedules.ts")).schedules],

  search: ["Find", "Find capabilities by what they do", async () => (await catalog()).search],
  list: ["Find", "List capabilities", async () => (await catalog()).list],
  inspect: ["Find", "Show what a capability takes, gives and does", async () => (await catalog()).inspect],

  openapi: ["Add", "Import an OpenAPI or Swagger document", async () => (await import("./openapi.ts")).openapi],
  mcp: ["Add", "Import MCP servers, or be one", async () => (await import("./mcp.ts")).mcp],
  discover: ["Add", "Learn a program's commands", async () => (await discover()).discover],
  configure: ["Add", "Pick a program's commands at the terminal", async () => (await discover()).configure],
  skills: ["Add", "Add and read skills", async () => (await import("./skills.ts")).skills],
  plugins: ["Add", "Install plugins and other tools' files", async () => (await import("./plugins.ts")).plugins],
  sources: ["Add", "List, refresh, switch off and remove imports", async () => (await import("./sources.ts")).sources],
  repair: ["Add", "Edit and verify a failing capability", async () => (await import("./repair.ts")).repair],

  trust: ["Share", "Show and load this project's .behest/ folder", async () => (await project()).trust],
  check: ["Share", "Check this project's plans, running nothing", async () => (await project()).check],
  serve: ["Share", "Serve the dashboard, the HTTP API and MCP", async () => (await import("./serve.ts")).serve],
  tokens: ["Share", "Create and revoke the server's tokens", async () => (await import("./tokens.ts")).tokens],
  sync: ["Share", "Take a team server's plugins and plans", async () => (await import("./sync.ts")).sync],
  worker: ["Share", "Run steps for a Temporal cluster", async () => (await import("./worker.ts")).worker],

  init: ["Set up", "Write a commented config and an example manifest", async () => (await settings()).init],
  config: ["Set up", "Show and change settings", async () => (await settings()).config],
  doctor: ["Set up", "Check the settings, manifests and model", async () => (await settings()).doctor],
  upgrade: ["Set up", "Say how to update this copy of behest", async () => (await import("./upgrade.ts")).upgrade],
  completion: ["Set up", "Print a shell's completion script", async () => (await import("./completion.ts")).completion],
};
