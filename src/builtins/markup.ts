import { DomUtils, parseDocument } from "htmlparser2";
import { CallFailure } from "../core/call-failure.ts";
import { type Fields, isFields, mapValues, toText } from "../core/value.ts";
import type { Driver } from "../drivers/driver.ts";

type Element = ReturnType<typeof DomUtils.getElementsByTagName>[number];

const childrenNamed = (parent: Element, tag: string): Element[] =>
  DomUtils.getElementsByTagName(tag, parent.children, false);

/** The text at a path of tags such as `author.name`, one line for each element there. */
function textAt(entry: Element, path: string): string {
  let found = [entry];
  for (const tag of path.split(".")) found = found.flatMap((parent) => childrenNamed(parent, tag));
  return found.map((element) => DomUtils.textContent(element).replace(/\s+/g, " ").trim()).join("\n");
}

function linkOf(entry: Element): string {
  const alternate = childrenNamed(entry, "link").find(({ attribs }) => (attribs.rel ?? "alternate") === "alternate");
  return alternate?.attribs.href ?? textAt(entry, "link");
}

function rowOf(entry: Element, fields: Fields | undefined): Fields {
  const first = (...paths: string[]): string => paths.map((path) => textAt(entry, path)).find(Boolean) ?? "";
  const row = fields
    ? mapValues(fields, (path) => (path === "link" ? linkOf(entry) : textAt(entry, toText(path))))
    : {
        title: first("title"),
        description: first("description", "content", "summary"),
        link: linkOf(entry),
        pubDate: first("pubDate", "published", "updated", "dc:date"),
        guid: first("guid", "id"),
      };
  return row.link === undefined ? row : { url: row.link, ...row };
}

/** The entries of an RSS or Atom feed. `fields` maps each name to a path of tags. */
export const feed: Driver = async ({ args }) => {
  const { children } = parseDocument(toText(args.text), { xmlMode: true });
  if (!children.some((node) => "name" in node && /^(rss|feed|rdf:RDF)$/.test(node.name))) {
    throw new CallFailure("The reply is not an RSS or Atom feed.", { suggestion: "Check the feed's address." });
  }
  const entries = DomUtils.getElementsByTagName((tag) => tag === "item" || tag === "entry", children);
  return entries.map((entry) => rowOf(entry, isFields(args.fields) ? args.fields : undefined));
};

export const markdown: Driver = async ({ args }) =>
  (await import("../formats/html.ts")).readPage(toText(args.text), toText(args.url)).markdown;
