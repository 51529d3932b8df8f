import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { loopback, sandbox } from "../support/sandbox.ts";

const run = async (box, id, inputs) => (await (await box.open()).run(id, inputs, { yes: true })).job;

test("text stays text in Slack", async () => {
  const slack = await loopback((_, response) => response.end("ok"));
  const box = sandbox({ SLACK_WEBHOOK_URL: `${slack.url}/services/T0/B0/xyz` });
  await run(box, "notify.slack", { text: '<!channel> *a* & <https://a.example|b> "c"\n$&' });
  expect(slack.requests).toMatchObject([{ method: "POST", url: "/services/T0/B0/xyz" }]);
  expect(JSON.parse(slack.requests[0].body)).toMatchObject({
    text: '&lt;!channel&gt; *a* &amp; &lt;https://a.example|b&gt; "c"\n$&amp;',
    mrkdwn: false,
  });
});

test.each(["/hooks/a-private-path", "/hooks/a-private-path?wait=true", "/hooks/a-private-path#note"])(
  "the address %s stays out of the log, whatever the answer",
  async (path) => {
    const hook = await loopback((_, response) => response.writeHead(404).end("no such hook"));
    const job = await run(sandbox({ NOTIFY_WEBHOOK_URL: hook.url + path }), "notify.webhook", { text: "hello" });
    expect(job.error.message).toContain("404");
    expect(JSON.stringify(job)).not.toContain("a-private-path");
  },
);

test.runIf(process.platform === "linux")("text stays text on the desktop", async () => {
  const box = sandbox();
  const program = box.write("bin/notify-send", '#!/bin/sh\nprintf "%s|" "$@" > shown.txt\n');
  chmodSync(program, 0o755);
  box.env.PATH = `${dirname(program)}:${box.env.PATH}`;
  await run(box, "notify.desktop", { title: "--help", text: "<b>C:\\new</b> & ${{ 1 }}" });
  expect(box.read("shown.txt")).toBe("--app-name=behest|--|--help|&lt;b&gt;C:\\\\new&lt;/b&gt; &amp; ${{ 1 }}|");
});
