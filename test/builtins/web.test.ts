import { expect, test } from "vitest";
import { call, failureOf } from "../drivers/mcp/support.ts";
import { loopback, sandbox } from "../support/sandbox.ts";

const ARTICLE = `<!doctype html><html><head><title>Tea &amp; cake</title><style>p { color: red }</style></head><body>
<header>Site</header><nav><a href="/">Home</a></nav>
<h1>Tea</h1><p>See <a href="cups">the cups</a>.<script>track()</script><p hidden>Unseen</p>
<ul><li>green<li>black</ul><pre><code><span>a &lt; b</span></code></pre>
<table><tr><th>Kind</th></tr><tr><td>Sencha</td></tr></table><footer>Legal</footer></body></html>`;

const PAGES = {
  "/blog/tea": ["text/html", ARTICLE],
  "/latin": ["text/html; charset=iso-8859-1", Buffer.from("<p>Menu</p><main>café</main>", "latin1")],
  "/meta": ["text/html", Buffer.from('<meta charset="windows-1252"><p>café', "latin1")],
  "/text": ["text/plain", "a <b>"],
  "/table": ["text/html", "<table><caption>Sums<tr><th colspan=2>A<tr><td><td>b|c<td>d</table>"],
  "/deep": ["text/html", "<div>".repeat(100_000)],
  "/pdf": ["application/pdf", "%PDF"],
};

async function site() {
  const { url } = await loopback(({ url: path }, response) => {
    if (path === "/old") return response.writeHead(302, { location: "/blog/tea" }).end();
    const [type, body] = PAGES[path] ?? [];
    return response.writeHead(type ? 200 : 404, { "content-type": type ?? "text/html" }).end(body);
  });
  const behest = await sandbox().open();
  return { url, extract: (path, rest) => call(behest, "web.extract", { url: url + path, ...rest }) };
}

test("a page becomes Markdown without its furniture, with links from where it ended up", async () => {
  const { url, extract } = await site();
  const { output } = await extract("/old");
  expect(output).toMatchObject({ url: `${url}/blog/tea`, title: "Tea & cake" });
  expect(output.markdown).toBe(
    `# Tea\n\nSee [the cups](${url}/blog/cups).\n\n-   green\n-   black\n\n\`\`\`\na < b\n\`\`\`\n\n| Kind |\n| --- |\n| Sencha |`,
  );
  expect((await extract("/old", { selector: "h1, nav" })).output.markdown).toBe(`[Home](${url}/)\n\n# Tea`);
});

test.each([
  ["/latin", "café"],
  ["/meta", "café"],
  ["/text", "a <b>"],
  ["/table", "Sums\n\n| A | | |\n| --- | --- | --- |\n|  | b\\|c | d |"],
])("%s reads as %s", async (path, markdown) => {
  expect((await (await site()).extract(path)).output.markdown).toBe(markdown);
});

test("what is not a page, or not on it, is a failure that says so", async () => {
  const { extract } = await site();
  expect(failureOf(await extract("/missing")).message).toContain("404");
  expect(failureOf(await extract("/deep")).message).toContain("500 deep");
  expect(failureOf(await extract("/pdf")).message).toContain("application/pdf");
  expect(failureOf(await extract("/old", { selector: ".price" })).message).toContain(".price");
  expect(failureOf(await extract("/old", { selector: "p[[" })).message).toContain("not a CSS selector");
});
