// A job goes on in the environment that it began in, whoever resumes it and from wherever.

import { hash } from "node:crypto";
import { basename } from "node:path";
import { BehestError } from "../core/errors.ts";
import { parseJson, toJson } from "../core/value.ts";
import type { Env, Home } from "../home/home.ts";
import type { Job } from "../plan/job.ts";
import { credentialsWithin, isCredential, namesCredential } from "../secrets/credentials.ts";
import { Secrets } from "../secrets/secrets.ts";
import { readJobEnvironment } from "../store/job-environments.ts";
import type { JobRow } from "../store/jobs.ts";
import type { Launch } from "./launch.ts";
import { wordsInScripts } from "./script-words.ts";

interface SavedEnvironment {
  variables: Record<string, string>;
  /** A digest of each credential, by its name. It tells whether the value has changed. */
  credentials: Record<string, string>;
  /** The credentials that the job is known to use. */
  used: string[];
}

/** These lead to the user's present login session. The one that the job began in may be over. */
const OF_THE_SESSION =
  /^(SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_TTY|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)$/;
/** Programs whose variables do not start with their own name. */
const VARIABLE_PREFIXES: Record<string, string> = { GH: "GITHUB", GLAB: "GITLAB", TERRAFORM: "TF", PSQL: "PGPASSWORD" };

const digestOf = (jobId: string, value: string): string => hash("sha256", `${jobId} ${value}`).slice(0, 16);

const setVariables = (env: Env): [string, string][] =>
  Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));

const programsOf = ({ capabilities }: Pick<Launch, "capabilities">): string[] =>
  Object.values(capabilities).flatMap(({ exec, mcp }) => (exec ? String(exec.argv[0]) : (mcp?.server.command ?? [])));

/**
 * Tells which variables a job uses. behest cannot see what a program reads, so it goes by names: those that the job's
 * manifests or steps mention, those that start with the name of one of its programs, and the model's key.
 */
function variableUses(home: Home, launch: Pick<Launch, "capabilities" | "plan">) {
  const capabilities = Object.values(launch.capabilities);
  const calls = capabilities.map(({ exec, http, mcp }) => [exec, http, mcp]);
  const text = JSON.stringify([calls, launch.plan.steps.map((step) => step.with)], (_, part) =>
    typeof part === "bigint" ? null : part,
  );
  const words = new Set(text.replace(/\\./g, " ").match(/\w+/g));
  const secrets = new Set(Array.from(text.matchAll(/\bsecrets[?.[\\"']+(\w+)/g), ([, name]) => name));
  const programs = programsOf(launch).map((program) => basename(program).toUpperCase());
  const prefixes = new Set(programs.flatMap((program) => [program, VARIABLE_PREFIXES[program] ?? program]));
  const usesModel = capabilities.some(({ uses_model }) => uses_model);
  const isOfModel = (name: string) =>
    name.startsWith("OPENAI_") || (home.ownKeys.includes(name) && !/^(BEHEST|TEMPORAL)_/.test(name));
  return {
    isReadAsSecret: (name: string) => secrets.has(name),
    isUsed: (name: string) =>
      words.has(name) ||
      (usesModel && isOfModel(name)) ||
      (name in home.inherited && prefixes.has(name.split("_")[0] ?? "")),
  };
}

/** The environment of a new job as it is stored, with no credential in it. */
export function describeEnvironment(home: Home, launch: Launch): string {
  const secrets = new Secrets(home);
  const { isReadAsSecret, isUsed } = variableUses(home, launch);
  const holdsCredential = (name: string, value: string) =>
    isCredential(name, value) ||
    isReadAsSecret(name) ||
    home.ownKeys.includes(name) ||
    credentialsWithin(value).length > 0 ||
    secrets.mask(value) !== value;

  const saved: SavedEnvironment = { variables: {}, credentials: {}, used: [] };
  for (const [name, value] of setVariables(home.inherited)) {
    if (OF_THE_SESSION.test(name)) continue;
    if (value !== "" && holdsCredential(name, value)) saved.credentials[name] = digestOf(launch.id, value);
    else saved.variables[name] = value;
  }
  // Only manifests read `.env`, so the rest of it is nothing to the job.
  for (const [name, value] of setVariables(home.dotenv)) {
    if (value !== "" && !home.inherited[name] && isUsed(name)) saved.credentials[name] = digestOf(launch.id, value);
  }
  // Without a token a program fails, but without an address such as DATABASE_URL it goes on against its default.
  const runsPrograms = programsOf(launch).length > 0;
  const isAddress = (name: string) => /:\/\/|=.*[; ].*=/.test(home.inherited[name] ?? "");
  const inScripts = runsPrograms ? wordsInScripts(launch) : new Set();
  saved.used = Object.keys(saved.credentials).filter(
    (name) => isUsed(name) || inScripts.has(name) || (runsPrograms && isAddress(name)),
  );
  return toJson(saved);
}

/** The same home, as a process with other variables would see it. */
function withVariables(home: Home, inherited: Env): Home {
  const replaced = { inherited, variable: (name: string) => inherited[name] || home.dotenv[name] || undefined };
  return new Proxy(home, {
    get(target, key) {
      const member = Reflect.get(Object.hasOwn(replaced, key) ? replaced : target, key);
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}

function changedError({ id, plan_id }: Job, names: string[]): BehestError {
  const subject =
    names.length === 1 ? `the secret ${names[0]}, which has` : `the secrets ${names.join(", ")}, which have`;
  return new BehestError("config_error", `Job ${id} used ${subject} changed or is no longer set.`, {
    suggestion: `Set the same value again, or start a new job with \`behest execute ${plan_id}\`.`,
  });
}

/** Whether a job may have failed because this variable was not set. */
function failedForWantOf({ error }: Job, name: string): boolean {
  if (error?.unset_secret) return error.unset_secret === name;
  // A program can say what it lacks only in its own words. So does an error from before `unset_secret`.
  return error?.message.split(/\W+/).includes(name) ?? false;
}

/**
 * The home in which a job goes on: with the variables that it began with, and with those of its credentials that are
 * still the same. It throws if one that the job used is not.
 */
export function restoreEnvironment(home: Home, row: JobRow, job: Job, launch: Pick<Launch, "capabilities" | "plan">) {
  const text = readJobEnvironment(home.db, row.seq);
  if (text === undefined) return { home, notices: [] };
  const { variables, credentials, used } = parseJson<SavedEnvironment>(text);
  const isSame = (name: string) => digestOf(job.id, home.variable(name) ?? "") === credentials[name];
  const changed = used.filter((name) => !isSame(name));
  if (changed.length > 0) throw changedError(job, changed);

  // A job is most often approved from the terminal that previewed it, and then there is nothing to restore.
  const present = setVariables(home.inherited);
  const kept = present.filter(([name]) => !OF_THE_SESSION.test(name) && !Object.hasOwn(credentials, name));
  const hasSameVariables =
    kept.length === Object.keys(variables).length && kept.every(([name, value]) => variables[name] === value);
  if (hasSameVariables && Object.keys(credentials).every(isSame)) return { home, notices: [] };

  const { isUsed } = variableUses(home, launch);
  const hadModel = Object.keys({ ...variables, ...credentials }).some((name) => name.startsWith("OPENAI_"));
  const mayBeAdded = (name: string) => {
    // A new key must not be sent to the endpoint of the old one.
    if (name.startsWith("OPENAI_")) return !hadModel;
    return isUsed(name) && (namesCredential(name) || failedForWantOf(job, name));
  };
  const fromCaller = present.filter(([name]) => {
    if (Object.hasOwn(credentials, name)) return isSame(name);
    return OF_THE_SESSION.test(name) || (!variables[name] && mayBeAdded(name));
  });

  const withheld = Object.keys(credentials).filter((name) => !isSame(name) && !home.ownKeys.includes(name));
  const isMissed = withheld.length > 0 && programsOf(launch).length > 0;
  return {
    home: withVariables(home, { ...variables, ...Object.fromEntries(fromCaller) }),
    notices: isMissed ? [`The job went on without these credentials, which had changed: ${withheld.join(", ")}.`] : [],
  };
}
