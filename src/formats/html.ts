// @ts-expect-error Its types are declared under the package's former name.
import { createDocument } from "@mixmark-io/domino";
import Turndown from "turndown";
import { BehestError } from "../core/errors.ts";

const MAX_DEPTH = 500;
const INVISIBLE = "script, style, noscript, template, svg, iframe, dialog";
const NAVIGATION =
  "nav, body > header, body > footer, body > aside, [role=navigation], [role=banner], [role=contentinfo]";

/** A page's title, and as Markdown its main content or the parts that match a CSS selector. */
export function readPage(html: string, url: string, selector?: string): { title: string; markdown: string } {
  refuseDeepNesting(html);
  const page: Document = createDocument(html, true);
  const title = page.title || (page.querySelector("h1")?.textContent ?? "").trim();
  makeLinksAbsolute(page, url);
  hide(page, INVISIBLE);
  const parts = selector ? selected(page, selector) : [mainContent(page).innerHTML];
  return { title, markdown: converter().turndown(parts.join("\n")) };
}

/** Parsing time grows with the square of the depth, so the depth is estimated from the tags first. */
function refuseDeepNesting(html: string): void {
  let depth = 0;
  for (const [, closing] of html.matchAll(/<(\/?)(?:div|section|article|blockquote|table|ul|ol)[\s>]/gi)) {
    depth = Math.max(0, depth + (closing ? -1 : 1));
    if (depth <= MAX_DEPTH) continue;
    throw new BehestError("validation_error", `The page nests its elements more than ${MAX_DEPTH} deep.`, {
      suggestion: "Fetch its source with http.get.",
    });
  }
}

const all = (root: ParentNode, selector: string): Element[] => Array.from(root.querySelectorAll(selector));

/** Marks them for the converter to pass over, since each removal would renumber all the siblings. */
function hide(page: Document, selector: string): void {
  for (const element of all(page, selector)) element.setAttribute("hidden", "");
}

/** Goes by the page's own markup and not by a guess at what matters, so that no content is dropped unseen. */
function mainContent(page: Document): Element {
  hide(page, NAVIGATION);
  return page.querySelector("main:not([hidden]), [role=main]:not([hidden])") ?? page.body;
}

function selected(page: Document, selector: string): string[] {
  let outermost: Element[];
  try {
    outermost = all(page, selector).filter((part) => !part.parentElement?.closest(selector));
  } catch {
    throw new BehestError("validation_error", `${selector} is not a CSS selector.`, {
      suggestion: "Give one such as `article` or `table.prices`.",
    });
  }
  if (outermost.length > 0) return outermost.map((part) => `<div>${part.outerHTML}</div>`);
  throw new BehestError("integration_error", `Nothing on the page matches ${selector}.`, {
    suggestion:
      "Leave `selector` out. A page that is built by its scripts needs a browser: see docs/reference/sources.md.",
  });
}

function makeLinksAbsolute(page: Document, url: string): void {
  const absolute = (link: string, base: string) => (URL.canParse(link, base) ? new URL(link, base).href : base);
  const base = absolute(page.querySelector("base[href]")?.getAttribute("href") ?? "", url);
  for (const element of all(page, "a[href], img[src]")) {
    const attribute = element.tagName === "A" ? "href" : "src";
    const link = absolute(element.getAttribute(attribute) ?? "", base);
    // An inline picture would be pages of base64.
    element.setAttribute(attribute, link.startsWith("data:") ? "" : link);
  }
}

/** Turndown knows no tables, and takes a `<pre>` for code only if it holds a `<code>`. */
function converter(): Turndown {
  // A table around other tables is the page's layout, not data.
  const isInDataTable =
    (...tags: string[]) =>
    (node: HTMLElement) =>
      tags.includes(node.nodeName) && isData(node.closest("table"));
  const known = new Map<Element | null, boolean>([[null, false]]);
  const isData = (table: Element | null): boolean => {
    if (!known.has(table)) known.set(table, !table?.querySelector("table"));
    return known.get(table) as boolean;
  };
  return new Turndown({
    headingStyle: "atx",
    codeBlockStyle: "fenced",
    bulletListMarker: "-",
    blankReplacement(_, node) {
      if (isInDataTable("TD", "TH")(node)) return cell("", node);
      return "isBlock" in node && node.isBlock ? "\n\n" : "";
    },
  })
    .addRule("cell", { filter: isInDataTable("TD", "TH"), replacement: cell })
    .addRule("row", { filter: isInDataTable("TR"), replacement: (cells) => `\n|${cells}\n` })
    .addRule("rows", { filter: isInDataTable("THEAD", "TBODY", "TFOOT"), replacement: (rows) => rows })
    .addRule("table", { filter: isInDataTable("TABLE"), replacement: table })
    .addRule("listing", {
      filter: (node) => node.nodeName === "PRE" && node.firstChild?.nodeName !== "CODE",
      replacement: (_, node) => `\n\n~~~~\n${node.textContent?.trimEnd()}\n~~~~\n\n`,
    })
    .addRule("hidden", { filter: (node) => node.hasAttribute("hidden"), replacement: () => "" });
}

function cell(content: string, node: HTMLElement): string {
  const span = Math.min(Math.max(Number(node.getAttribute("colspan")) || 1, 1), 100);
  return ` ${content.trim().replace(/\s+/g, " ").replaceAll("|", "\\|")} ${"|".padEnd(2 * span - 1, " |")}`;
}

/** Markdown has no table without a header, so the first row is one. Its rule is as wide as the widest row. */
function table(content: string): string {
  const lines = content.split("\n").filter(Boolean);
  const rows = lines.filter((line) => line.startsWith("|"));
  const caption = lines.filter((line) => !line.startsWith("|")).join(" ");
  const widthOf = (row: string) => row.split(/(?<!\\)\|/).length - 2;
  const width = rows.reduce((widest, row) => Math.max(widest, widthOf(row)), 0);
  const [first, ...rest] = rows;
  if (!first) return `\n\n${caption}\n\n`;
  const header = first + " |".repeat(width - widthOf(first));
  return `\n\n${caption && `${caption}\n\n`}${[header, `|${" --- |".repeat(width)}`, ...rest].join("\n")}\n\n`;
}
