// The lists of the packages whose code is inside dist/. npm does not know of them, so `npm audit` and `npm ls` miss them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";
import behest from "../package.json" with { type: "json" };

interface Package {
  name: string;
  version: string;
  license?: string;
}

const packageIn = (folder: string): Package => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

const packageFolders = (modules: Iterable<string>): string[] =>
  [...new Set([...modules].flatMap((id) => /^\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []))].sort();

function noticeOf(folder: string): string {
  const { name, version, license } = packageIn(folder);
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8"));
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** Bundled packages ask that their licences travel with their code. */
const notices = (folders: string[]): string => folders.map(noticeOf).join(`\n${"-".repeat(80)}\n`);

function componentOf({ name, version, license }: Package, type: "application" | "library") {
  const purl = `pkg:npm/${name.replace("@", "%40")}@${encodeURIComponent(version)}`;
  return { type, "bom-ref": purl, name, version, purl, licenses: license ? [{ expression: license }] : undefined };
}

/** A CycloneDX 1.6 document. It has no time or serial number, so that the same source always builds the same file. */
function billOfMaterials(folders: string[]) {
  const all = folders.map((folder) => componentOf(packageIn(folder), "library"));
  // npm may install one version of a package in several folders.
  const components = new Map(all.map((component) => [component.purl, component]));
  // A package URL would name whatever the registry holds under behest's name.
  const application = { ...componentOf(behest, "application"), "bom-ref": behest.name, purl: undefined };
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: { component: application },
    components: [...components.values()],
    dependencies: [{ ref: behest.name, dependsOn: [...components.keys()] }],
  };
}

const modulesSoFar: string[] = [];

/** Each build adds its packages to the two lists, and writes them again. */
export const listBundled: Plugin = {
  name: "list-bundled",
  writeBundle() {
    modulesSoFar.push(...this.getModuleIds());
    const folders = packageFolders(modulesSoFar);
    writeFileSync("dist/LICENSES.txt", notices(folders));
    writeFileSync("dist/bom.cdx.json", `${JSON.stringify(billOfMaterials(folders), null, 2)}\n`);
  },
};

/** For a build that is served to a browser, and so needs its licences beside it. */
export const licenses: Plugin = {
  name: "licenses",
  generateBundle() {
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: notices(packageFolders(this.getModuleIds())) });
  },
};
