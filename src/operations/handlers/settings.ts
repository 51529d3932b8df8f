import { existsSync } from "node:fs";
import { BehestError, describeFault, messageOf } from "../../core/errors.ts";
import type { Config } from "../../home/config.ts";
import { packageFile, readText, writePrivate } from "../../home/files.ts";
import { findProgram } from "../../platform/programs.ts";
import { visibleTo } from "../../policy/roles.ts";
import type { Context } from "../context.ts";
import { disablingPattern, requireCapability } from "../find-capability.ts";
import type { SettingsInputs } from "../table/settings.ts";

export interface DoctorCheck {
  check: string;
  status: "ok" | "note" | "failed";
  detail: string;
}

/** The settings as they are written. They name secrets, and hold none. */
export const show = (context: Context): Promise<Config & { home: string }> =>
  visibleTo(context, { home: context.home.path, ...context.home.config }, "model");

/** Changes a setting such as `model.name`, or removes it when no value is given. */
export async function set(context: Context, { key, value }: SettingsInputs["set"]) {
  // The keys under `effects` are ids, with dots of their own.
  const path = key.startsWith("effects.") ? ["effects", key.slice("effects.".length)] : key.split(".");
  await context.home.setConfig(path, value);
  return show(context);
}

/** Switches one capability on or off. */
export async function enable(context: Context, { id, enabled }: SettingsInputs["enable"]) {
  const { catalog, home } = context;
  if (catalog.isEnabled(id)) requireCapability(catalog, id);
  const pattern = disablingPattern(catalog, id);
  if (pattern && enabled) {
    throw new BehestError("config_error", `${id} stays off, as the pattern \`${pattern}\` switches it off.`, {
      suggestion: "Change that pattern under `disabled` in config.yaml.",
    });
  }
  if (catalog.isEnabled(id) === Boolean(enabled)) return { id, enabled: Boolean(enabled) };
  const others = (home.config.disabled ?? []).filter((entry) => entry !== id);
  // An empty list stays, because the comments above a setting would go with it.
  await set(context, { key: "disabled", value: enabled ? others : [...others, id] });
  return { id, enabled: catalog.isEnabled(id) };
}

/** Writes the starting files that the home does not have yet. */
export function init({ home }: Context): { file: string; written: boolean }[] {
  const starters = [
    ["config.yaml", "config", home.file("config.yaml")],
    ["example.yaml", "manifest", home.file("capabilities", "example.yaml")],
  ] as const;
  return starters.map(([template, schema, file]) => {
    const written = !existsSync(file);
    const hint = `# yaml-language-server: $schema=${packageFile("schemas", `${schema}.json`)}\n`;
    if (written) writePrivate(file, hint + readText(packageFile("templates", template)));
    return { file, written };
  });
}

async function checkCatalog({ catalog, home }: Context): Promise<DoctorCheck[]> {
  const { checkPlan } = await import("../../plan/check.ts");
  const capabilities = catalog.summaries().flatMap(({ id }) => catalog.get(id) ?? []);
  const unsound = capabilities.flatMap(({ id, inputs, steps, returns: output, origin }) => {
    const faults = steps ? checkPlan({ inputs, steps, output }, { lookup: catalog.get, ids: catalog.ids }).faults : [];
    return faults.map((fault) => `${origin.file}: ${id}: ${describeFault(fault)}`);
  });
  const programs = new Map(
    capabilities.flatMap(({ requires }) => (requires ? [[requires.program, requires.install]] : [])),
  );
  const missing = [...programs].filter(([program]) => !findProgram(program, home.inherited));
  const named = missing.slice(0, 10).map(([program, install]) => (install ? `${program} (${install})` : program));
  return [
    {
      check: "capabilities",
      status: "ok",
      detail: `${capabilities.length} in ${catalog.namespaces().length} namespaces`,
    },
    ...[...catalog.faults().map(describeFault), ...unsound].map(
      (detail): DoctorCheck => ({ check: "manifest", status: "failed", detail }),
    ),
    missing.length === 0
      ? { check: "programs", status: "ok", detail: "all are installed" }
      : { check: "programs", status: "note", detail: `${missing.length} not installed: ${named.join(", ")}` },
  ];
}

async function checkSandbox({ home }: Context): Promise<DoctorCheck> {
  const { forgetProof, INSTALL_ADVICE, sandboxOf } = await import("../../policy/sandbox/proof.ts");
  forgetProof(home);
  const { bubblewrap, problem } = sandboxOf(home);
  if (bubblewrap)
    return { check: "sandbox", status: "ok", detail: `${bubblewrap} kept a script from writing and connecting` };
  return { check: "sandbox", status: "note", detail: `every script asks, because ${problem}. ${INSTALL_ADVICE}` };
}

async function checkModel(context: Context): Promise<DoctorCheck> {
  const { modelEndpoint } = await import("../../model/endpoint.ts");
  if (!modelEndpoint(context.home)) {
    return { check: "model", status: "note", detail: "none is set; `behest config model` sets one up" };
  }
  const { ok, detail } = await (await import("./planner.ts")).testModel(context);
  return { check: "model", status: ok ? "ok" : "failed", detail };
}

/** Otherwise a slip in `notify` would show only once a job has failed, and then to nobody. */
async function checkNotify(context: Context): Promise<DoctorCheck[]> {
  const { checkTarget, notifyTargets } = await import("../notify/notification-job.ts");
  const checks = notifyTargets(context.home.config).map((target) =>
    checkTarget(context, target).then(
      (): DoctorCheck => ({ check: "notify", status: "ok", detail: target.use }),
      (error): DoctorCheck => ({ check: "notify", status: "failed", detail: `${target.use}: ${messageOf(error)}` }),
    ),
  );
  return Promise.all(checks);
}

export async function doctor(context: Context): Promise<DoctorCheck[]> {
  const home: DoctorCheck = {
    check: "home",
    status: "ok",
    detail: `${context.home.path}, on Node ${process.versions.node}`,
  };
  const failed =
    (check: string) =>
    (error: unknown): DoctorCheck => ({ check, status: "failed", detail: messageOf(error) });
  const catalog = await checkCatalog(context).catch(failed("config"));
  return Array.isArray(catalog)
    ? [
        home,
        ...catalog,
        await checkSandbox(context),
        ...(await checkNotify(context)),
        await checkModel(context).catch(failed("model")),
      ]
    : [home, catalog];
}
