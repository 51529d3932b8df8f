import { flag, type InputsOf, limit, text } from "../inputs.ts";
import { operation } from "../operation.ts";
import { inputValues, planSource, workingFolder } from "./common.ts";

const scheduleName = text("name", "the schedule's name");

export const schedulesOperations = {
  add: operation({
    summary: "Run a plan at set times. This approves it, with these inputs and this folder, for every run",
    role: "owner",
    args: [text("name", "what to call the schedule"), planSource],
    options: [
      text("cron", 'when it runs, such as "0 9 * * 1-5"; a sixth field, in front, gives seconds', { label: "line" }),
      text("tz", "the time zone of that line, such as Europe/Paris (default: this machine's)", { label: "zone" }),
      inputValues,
      text("previous", "the input that is given the output of the last run that succeeded", { label: "input" }),
      flag("replace", "take the place of a schedule of that name, and keep its history"),
      flag("yes", "approve the plan for every run", { short: "y" }),
      workingFolder,
    ],
    http: [{ at: "POST /api/schedules" }],
  }),
  list: operation({
    summary: "List the schedules, each with its next run and its last result",
    role: "viewer",
    http: [{ at: "GET /api/schedules" }],
  }),
  show: operation({
    summary: "Show a schedule and its latest runs",
    role: "viewer",
    args: [scheduleName],
    options: [limit(20)],
    http: [{ at: "GET /api/schedules/:name" }],
  }),
  pause: operation({
    summary: "Start no more runs until it is resumed",
    role: "owner",
    args: [scheduleName],
    http: [{ at: "POST /api/schedules/:name/pause" }],
  }),
  resume: operation({
    summary: "Go on from its next time, if its plan is still as it was approved",
    role: "owner",
    args: [scheduleName],
    http: [{ at: "POST /api/schedules/:name/resume" }],
  }),
  remove: operation({
    summary: "Remove a schedule; its jobs stay in the log",
    role: "owner",
    args: [scheduleName],
    http: [{ at: "DELETE /api/schedules/:name" }],
  }),
  runDue: operation({
    summary: "Run what is due, continue the jobs whose wait is over, and send notifications",
    role: "owner",
    http: [{ at: "POST /api/schedules/run-due" }],
  }),
  runner: operation({
    summary: "Say whether a server is running the schedules, and when `run-due` last did",
    role: "viewer",
  }),
};

export type SchedulesInputs = InputsOf<typeof schedulesOperations>;
