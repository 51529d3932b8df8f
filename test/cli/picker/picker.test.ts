import { expect, test } from "vitest";
import { Picker } from "../../../src/cli/picker/picker.ts";
import { draw } from "../../../src/cli/picker/screen.ts";
import { blankPage, newFlag } from "../../../src/sources/cli/page.ts";
import { sandbox } from "../../support/sandbox.ts";

const GROUPS = { "": ["fill", "lid"], lid: ["open", "shut"] };

async function start(include) {
  const loaded = [];
  const picker = new Picker(async (path) => {
    loaded.push(path.join(" "));
    const subcommands = (GROUPS[path.join(" ")] ?? []).map((name) => ({ name, description: `About \x1b[2J${name}` }));
    return { ...blankPage(), subcommands, flags: [newFlag(["--cups"], { type: "integer" })] };
  });
  await picker.start(include);
  async function press(...keys) {
    const outcomes = [];
    for (const name of keys)
      outcomes.push(await picker.press({ name, sequence: name.length === 1 ? name : undefined }));
    return outcomes.find(Boolean);
  }
  return { picker, loaded, press, screen: () => draw(picker, "pot", { columns: 70, rows: 12 }).join("\n") };
}

test("a group loads when it is opened, and can be chosen unopened", async () => {
  const { picker, loaded, press, screen } = await start();
  expect(await press("s")).toBeUndefined();
  await press("down", "space");
  expect([loaded, [...picker.chosen]]).toEqual([[""], ["lid"]]);
  await press("right", "down", "space");
  expect([loaded, [...picker.chosen]]).toEqual([["", "lid"], ["lid shut"]]);
  expect(screen()).toContain("[-] lid");
  expect(await press("s")).toBe("save");
});

test("the filter narrows the rows, and its letters are no commands", async () => {
  const { picker, press } = await start();
  expect(await press("down", "right", "/", "q", "backspace", "s", "h", "return", "a")).toBeUndefined();
  expect([...picker.chosen]).toEqual(["lid shut"]);
  await press("escape");
  expect([picker.rows.length, picker.current.path]).toEqual([4, ["lid", "shut"]]);
});

test("inspecting shows parameters, and a program's text cannot steer the terminal", async () => {
  const { press, screen } = await start();
  expect(screen()).not.toContain("\x1b[2J");
  await press("i");
  expect(screen()).toMatch(/cups +(integer|number)/);
});

test("it starts from the earlier choice", async () => {
  expect([...(await start(["lid.open", "f*"])).picker.chosen]).toEqual(["lid open", "fill"]);
});

test("without a terminal it points to discover", async () => {
  const { error } = await sandbox().cli("configure", "cli", "git");
  expect(error).toMatchObject({ code: 85, suggestion: expect.stringContaining("--include") });
});
