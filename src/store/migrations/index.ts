import calls from "./calls.ts";
import catalog from "./catalog.ts";
import jobs from "./jobs.ts";
import planner from "./planner.ts";
import plans from "./plans.ts";
import search from "./search.ts";
import server from "./server.ts";

/** This list only grows, and a released entry never changes: users' databases have already run it. */
export const MIGRATIONS = [
  { name: "catalog", sql: catalog },
  { name: "search", sql: search },
  { name: "plans", sql: plans },
  { name: "jobs", sql: jobs },
  { name: "planner", sql: planner },
  { name: "server", sql: server },
  { name: "calls", sql: calls },
];
