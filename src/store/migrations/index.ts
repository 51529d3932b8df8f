import type Sqlite from "better-sqlite3";
import calls from "./calls.ts";
import catalog from "./catalog.ts";
import environments from "./environments.ts";
import jobs from "./jobs.ts";
import planner from "./planner.ts";
import plans from "./plans.ts";
import schedules from "./schedules.ts";
import search from "./search.ts";
import server from "./server.ts";
import snapshots from "./snapshots.ts";
import texts from "./texts.ts";
import times from "./times.ts";
import wakes from "./wakes.ts";

interface Migration {
  name: string;
  sql: string;
  /** Fills the new tables and columns from what is already stored, where SQL alone cannot. */
  fill?(sqlite: Sqlite.Database): void;
}

/** This list only grows, and a released entry never changes: users' databases have already run it. */
export const MIGRATIONS: Migration[] = [
  { name: "catalog", sql: catalog },
  { name: "search", sql: search },
  { name: "plans", sql: plans },
  { name: "jobs", sql: jobs },
  { name: "planner", sql: planner },
  { name: "server", sql: server },
  { name: "calls", sql: calls },
  { name: "times", sql: times },
  { name: "texts", ...texts },
  { name: "environments", sql: environments },
  { name: "snapshots", sql: snapshots },
  { name: "wakes", sql: wakes },
  { name: "schedules", sql: schedules },
];
