import { readFileSync } from "node:fs";
import { Version } from "@cyclonedx/cyclonedx-library/Spec";
import { JsonStrictValidator } from "@cyclonedx/cyclonedx-library/Validation";
import { expect, test } from "vitest";
import { packageFile } from "../../src/home/files.ts";

const read = (...path) => readFileSync(packageFile(...path), "utf8");
const text = read("dist", "bom.cdx.json");
const { components } = JSON.parse(text);

test("the list of bundled packages fits CycloneDX's schema", async () => {
  const validator = new JsonStrictValidator(Version.v1dot6);
  expect(await validator.validate(text)).toBeNull();
  expect(await validator.validate(text.replace('"library"', '"book"'))).not.toBeNull();
});

test("it names what the program and the dashboard hold, in the locked versions, and no tool of the build", () => {
  const names = components.map(({ name }) => name);
  // The last is there only because execa imports it.
  expect(names).toEqual(expect.arrayContaining(["zod", "@duckdb/node-api", "papaparse", "preact", "signal-exit"]));
  expect(names).not.toContain("vitest");

  const locked = Object.entries(JSON.parse(read("package-lock.json")).packages).map(
    ([folder, { version }]) => `${folder.split("node_modules/").at(-1)} ${version}`,
  );
  const notices = read("dist", "LICENSES.txt");
  for (const { name, version } of components) {
    expect(locked).toContain(`${name} ${version}`);
    expect(notices).toContain(`${name} ${version} (`);
  }
});
