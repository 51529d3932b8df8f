import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { NodeHtmlMarkdown } from "node-html-markdown";
import { type HTMLElement, parse } from "node-html-parser";
import { toText } from "../../expression/value.ts";
import { isBlob } from "../../plan/blob.ts";
import { type Call, CallFailure, type Driver } from "../driver.ts";
import { fetchPage } from "../http/reply.ts";
import { parseUrl } from "../http/send.ts";

const MAX_PAGE_BYTES = 16 * 2 ** 20;
const UNSEEN = "head, title, script, style, noscript, template, svg, iframe, dialog, [hidden]";
const FURNITURE =
  "nav, body > header, body > footer, body > aside, [role=navigation], [role=banner], [role=contentinfo]";

export const extract: Driver = async (call) => {
  const { url, type, text } = await download(call);
  if (!/html/i.test(type)) return { url, title: "", markdown: text };
  // By default the parser takes what is in a <pre> for text, and would keep a code sample's highlighting tags.
  const page = parse(text, { blockTextElements: { script: false, style: false, noscript: false } });
  const title = (page.querySelector("head title") ?? page.querySelector("title, h1"))?.text ?? "";
  makeLinksAbsolute(page, url);
  remove(page, UNSEEN);
  const parts = call.args.selector ? selected(page, call.args.selector as string) : [mainContent(page)];
  const html = parts.map((part) =>
    part === page ? part.innerHTML.replace(/^\s*<!doctype[^>]*>/i, "") : part.outerHTML,
  );
  const markdown = NodeHtmlMarkdown.translate(html.join("\n"), { bulletMarker: "-", maxConsecutiveNewlines: 2 });
  return { url, title: title.replace(/\s+/g, " ").trim(), markdown };
};

async function download(call: Call) {
  const headers = { accept: "text/html, text/*;q=0.9, */*;q=0.1" };
  const request = { method: "GET", url: parseUrl(call.args.url as string), headers };
  const { result, ...reply } = await fetchPage(request, { parse: "text" }, call);
  const url = reply.url.href;
  const type = reply.headers["content-type"] ?? "text/html";
  const refuse = (reason: string) =>
    new CallFailure(`${url} is ${reason}.`, { suggestion: "Fetch it with http.get, and save it with fs.write." });
  if (!/^text\/|html|xml|json/i.test(type)) throw refuse(`${type}, not a page`);
  if (!isBlob(result)) return { url, type, text: toText(result) };
  if (result.bytes > MAX_PAGE_BYTES) throw refuse("larger than 16 MB");
  // A page that is large, or that names its encoding only in its own markup.
  const bytes = await buffer(call.session.blobs.read(result));
  const declared = /<meta[^>]+charset=["']?([\w-]+)/i.exec(bytes.toString("latin1", 0, 4096))?.[1];
  return { url, type, text: new TextDecoder(isUtf8(bytes) ? "utf-8" : (declared ?? "windows-1252")).decode(bytes) };
}

function remove(page: HTMLElement, selector: string): void {
  for (const element of page.querySelectorAll(selector)) element.remove();
}

/** Goes by the page's own markup and not by a guess at what matters, so that no content is dropped unseen. */
function mainContent(page: HTMLElement): HTMLElement {
  remove(page, FURNITURE);
  return page.querySelector("main, [role=main]") ?? page;
}

function selected(page: HTMLElement, selector: string): HTMLElement[] {
  const parts = new Set(page.querySelectorAll(selector));
  if (parts.size > 0) return [...parts].filter((part) => !parts.has(part.parentNode?.closest(selector) as HTMLElement));
  throw new CallFailure(`Nothing on the page matches ${selector}.`, {
    suggestion: "Leave `selector` out. A page that is built by its scripts needs a browser: see docs/mcp-tools.md.",
  });
}

function makeLinksAbsolute(page: HTMLElement, url: string): void {
  const absolute = (link: string, base: string) => (URL.canParse(link, base) ? new URL(link, base).href : base);
  const base = absolute(page.querySelector("base[href]")?.getAttribute("href") ?? "", url);
  for (const element of page.querySelectorAll("a[href], img[src]")) {
    const attribute = element.tagName === "A" ? "href" : "src";
    element.setAttribute(attribute, absolute(element.getAttribute(attribute) ?? "", base));
  }
}
