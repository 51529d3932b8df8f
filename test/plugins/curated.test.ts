import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { compileManifest } from "../../src/catalog/compile.ts";
import { describeFault } from "../../src/core/errors.ts";
import { readDocument } from "../../src/home/documents.ts";
import { packageFile } from "../../src/home/files.ts";

const files = readdirSync(packageFile("plugins")).filter((name) => name.endsWith(".yaml"));
/** They run whatever command they are given, or leave it to a page or a program what happens. */
const UNKNOWN = [
  ...["npm.run", "docker.container.exec"],
  ...["browser.click", "browser.type", "browser.choose", "browser.press"],
  ...["desktop.click", "desktop.type", "desktop.press"],
];

test.each(files)("%s loads, and says what each capability needs, does and gives", (name) => {
  const file = packageFile("plugins", name);
  const { capabilities, faults } = compileManifest(readDocument(file), { layer: "plugin", file });
  expect(faults.map(describeFault)).toEqual([]);
  const listed = capabilities.filter(({ hidden }) => !hidden);
  expect(listed.length).toBeGreaterThan(0);
  for (const { id, effect, output, requires } of listed) {
    expect(effect === "unknown", id).toBe(UNKNOWN.includes(id));
    expect(output?.type, id).toBeDefined();
    expect(requires?.install, id).toBeDefined();
  }
});
