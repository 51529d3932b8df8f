import { readFileSync } from "node:fs";
import { split } from "shlex";
import { expect, onTestFinished, test } from "vitest";
import { loopback, sandbox } from "../support/sandbox.ts";

const page = readFileSync(new URL("../../docs/guides/schedules.md", import.meta.url), "utf8");
const blocks = [...page.matchAll(/^```\w*\n(.*?)^```/gms)].map(([, block]) => block);
const blockWith = (words) => blocks.find((block) => block.includes(words));
const SOON = { timeout: 30_000 };

test("under `serve`, a schedule tells Slack of a new version, and `notify` tells it of a failure", async () => {
  let version = "1.0";
  const site = await loopback((_, response) => (version ? { version } : response.writeHead(404).end()));
  const slack = await loopback((_, response) => response.end("ok"));
  const texts = () => slack.requests.map(({ body }) => JSON.parse(body).text);
  const box = sandbox();
  box.writeHome(".env", `SLACK_WEBHOOK_URL=${slack.url}/services/T0/B0/xyz\n`);
  box.writeHome("config.yaml", blockWith("notify: notify.slack"));
  box.write("versions.yaml", blockWith("latest version changes"));
  await box.cli("serve", "-d", "--port", "0");
  onTestFinished(() => box.cli("serve", "stop"));

  const line = blockWith("--previous seen")
    .replace("0 * * * *", "* * * * * *")
    .replace("https://example.com", site.url);
  const added = await box.cli(...split(line).slice(1));
  expect(added).toMatchObject({ ok: true, data: { schedule: { name: "versions" } } });
  expect(added.notices).toBeUndefined();
  await expect.poll(() => site.requests.length, SOON).toBeGreaterThan(1);
  expect(texts()).toEqual([]);
  version = "1.1";
  await expect.poll(texts, SOON).toEqual(["Version 1.1 is out, after 1.0."]);
  version = undefined;
  await expect.poll(() => texts()[1], SOON).toMatch(/of the schedule versions failed\n.*404/s);

  await box.cli("serve", "stop");
  for (const args of [["list"], ["show", "versions"]]) {
    expect((await box.cli("schedules", ...args)).notices).toEqual([expect.stringContaining("Nothing is running")]);
  }
  expect((await box.cli("schedules", "show", "versions", "--human")).stdout).toMatch(
    /Every second.*failed.*succeeded/s,
  );
});

test("each cron line in the table is taken", async () => {
  const behest = await sandbox().open();
  const lines = [
    ...page
      .split("## Times")[1]
      .split("##")[0]
      .matchAll(/(?<=^\| |`, )`([^`]+)`/gm),
  ].map(([, line]) => line);
  for (const [index, cron] of lines.entries()) await behest.schedules.add(`n${index}`, "sys.date", { cron });
  expect(await behest.schedules.list()).toHaveLength(10);
});
