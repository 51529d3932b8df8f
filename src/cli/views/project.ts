import { describeFault } from "../../core/errors.ts";
import { toText } from "../../core/value.ts";
import type { TrustReport } from "../../operations/handlers/project.ts";
import type { ProjectReview, ReviewedManifest, ReviewedSource, TrustStatus } from "../../operations/project-review.ts";
import { color, oneLine, plural } from "./text.ts";

const section = (title: string, lines: string[]): string[] =>
  lines.length === 0 ? [] : ["", color.bold(title), ...lines.map((line) => `  ${line}`)];

const heading = (name: string, status: TrustStatus): string =>
  `${oneLine(name)}  ${status === "trusted" ? color.dim(status) : color.yellow(status)}`;

const secretLines = (secrets: string[]): string[] =>
  secrets.map((name) => (name === "*" ? "  can read any of your secrets" : `  reads the secret ${oneLine(name)}`));

/** Commands and addresses are never clipped, because they are what the person agrees to. */
const capabilityLines = (capabilities: ReviewedManifest["capabilities"] = []): string[] =>
  capabilities.map(({ id, effect = "steps", does }) => `  ${oneLine(id)}  ${color.dim(effect)}  ${oneLine(does)}`);

const manifestLines = ({ file, status, capabilities, secrets }: ReviewedManifest): string[] => [
  heading(file, status),
  ...capabilityLines(capabilities),
  ...secretLines(secrets),
];

const sourceLines = ({ kind, name, status, entry, capabilities, secrets }: ReviewedSource): string[] => [
  heading(`${name} (${kind})`, status),
  ...Object.entries(entry).map(([key, value]) => `  ${key}: ${oneLine(toText(value))}`),
  ...(entry.command ? ["  trusting starts this program, to list its tools"] : []),
  ...capabilityLines(capabilities),
  ...secretLines(secrets),
];

export function showReview({ root, plans, manifests, sources, faults }: ProjectReview): string {
  const planLines = plans.map(({ id, description }) => `${oneLine(id)}  ${color.dim(oneLine(description))}`);
  return [
    `${color.bold("Project")} ${oneLine(root)}`,
    ...section("Plans, which your policy judges each time they run", planLines),
    ...section("Manifests, whose effects are taken at their word", manifests.flatMap(manifestLines)),
    ...section("Sources", sources.flatMap(sourceLines)),
    ...section(
      "Will not load",
      faults.map(describeFault).map((line) => oneLine(line)),
    ),
    "",
  ].join("\n");
}

export function showTrust(result: TrustReport | { root: string; revoked: boolean }): string {
  const root = oneLine(result.root);
  if ("revoked" in result) return result.revoked ? `${root} is no longer trusted.` : `${root} was not trusted.`;
  const unset = result.secrets.filter(({ set }) => !set);
  const secrets = unset.map(({ name, used_by }) => `${oneLine(name)}  ${color.dim(oneLine(used_by.join(", ")))}`);
  const skipped = result.skipped.map(({ what, reason }) => `${oneLine(what)}  ${color.dim(oneLine(reason))}`);
  return [
    `${root} is trusted.`,
    ...section(`Secrets to set, in the environment or in ${oneLine(result.secrets_file)}`, secrets),
    ...section("Left out", skipped),
  ].join("\n");
}

export const showChecked = ({ plans }: { plans: string[] }): string => `${plural(plans.length, "plan")}, no faults.`;
