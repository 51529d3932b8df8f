import { basename, dirname } from "node:path";
import { type NewEntry, TOP } from "../files/new-tree.ts";
import type { MemoryBudget } from "./bytes.ts";
import type { Node } from "./tree.ts";

/** Builds in memory what ../files/new-tree.ts builds in a draft, and gives each node by its path from the top. */
export async function nodesOf(entries: AsyncIterable<NewEntry>, budget: MemoryBudget): Promise<Map<string, Node>> {
  const nodes = new Map<string, Node>([[TOP, { type: "folder", children: new Map() }]]);

  async function nodeOf(entry: NewEntry): Promise<Node> {
    switch (entry.type) {
      case "folder":
        return { type: "folder", children: nodes.get(entry.inner)?.children ?? new Map(), mode: entry.mode };
      case "file":
        return { type: "file", file: { bytes: await budget.collect(entry.content), mode: entry.mode } };
      case "link":
        return { type: "link", linkTarget: entry.target };
      case "hard link":
        return { type: "file", file: nodes.get(entry.target)?.file };
    }
  }

  for await (const entry of entries) {
    const node = await nodeOf(entry);
    nodes.set(entry.inner, node);
    nodes.get(dirname(entry.inner))?.children?.set(basename(entry.inner), node);
  }
  return nodes;
}
