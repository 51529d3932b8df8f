// Makes a whole chore of what a request said: refuses fields that do not go together, and fills in what goes unsaid.

import type { WorkingFolder } from "../../folder.ts";
import { type Chore, hasFilters, isChange, statedNameCase } from "./chore.ts";

/** "The largest files" means this many, as it does in the manifests. */
const RANKED = 10;

/** For each action, the fields that it needs. No other action takes them, except that any can pick files by `text`. */
const NEEDS: Partial<Record<string, (keyof Chore)[]>> = {
  copy: ["target"],
  move: ["target"],
  archive: ["target"],
  chmod: ["newMode"],
  replace: ["replacement", "text"],
  search: ["text"],
};

/** The actions that apply to folders and links too. */
const FOR_ANY_TYPE = /^(list|count|delete|copy|move|chmod)$/;

function fitsItsAction(chore: Chore, folder: WorkingFolder): boolean {
  const { action = "list", target = "", type } = chore;
  const needed = NEEDS[action] ?? [];
  const hasStray = (["target", "newMode"] as const).some((name) => name in chore && !needed.includes(name));
  if (hasStray || !needed.every((name) => name in chore) || chore.needsAdjective !== chore.hasAdjective) return false;
  if (type !== "file" && (!FOR_ANY_TYPE.test(action) || chore.text !== undefined)) return false;
  // A change of mode or a copy would go through a link, to a file that nobody named.
  if (type === "link" && /^(chmod|copy)$/.test(action)) return false;
  if (chore.hasObject && action !== "search") return false;
  if (needed.includes("text") && (chore.lacksText || chore.text === "")) return false;
  // The files are picked by the text before they are ranked, and "in the newest file" means the other way round.
  if (chore.sort && (action === "replace" || (action === "search" && chore.showsFiles))) return false;
  if (chore.showsFiles && !/^(list|search|checksum)$/.test(action)) return false;
  if (chore.isTotal && !/^(count|size|measure)$/.test(action)) return false;
  if (action === "archive") return chore.archiveEndings?.some((ending) => target.endsWith(`.${ending}`)) ?? false;
  return !needed.includes("target") || folder.kindOf(target) === "folder";
}

function namesItsFiles(chore: Chore): boolean {
  const { name, extension, hidden, action } = chore;
  const canJoin = name === undefined || (hidden !== "only" && (extension === undefined || name.endsWith("*")));
  if (!canJoin || (chore.ignoresCase && (chore.text ?? name ?? extension) === undefined)) return false;
  if (chore.nameCaseCounts !== undefined && (name ?? extension) === undefined) return false;
  // "The log folders" do not end in .log.
  if (chore.type === "folder" && extension !== undefined) return false;
  // "Show the file a.txt in docs" and "the .log file" are about one file that is known already.
  const isOneOfMany = chore.isEach || chore.isRanked || action === "parents" || (chore.isSearch && name !== undefined);
  return !chore.isSingular || Boolean(isOneOfMany);
}

/** A change needs a filter or a folder of its own, and a place that can be looked at. */
function isSpeltOut(chore: Chore, folder: WorkingFolder): boolean {
  const { path = ".", action, type } = chore;
  // A binary file cannot be searched, so nothing tells whether it lacks a text.
  if (chore.isLoose || chore.lacksText || folder.kindOf(path) !== "folder") return false;
  // With no filter, "the files in docs and its subfolders" may take in the subfolders themselves.
  if (chore.namesSubfolders && !hasFilters(chore) && action !== "chmod") return false;
  if (chore.isRanked && chore.limit === undefined && !chore.isSingular) return false;
  if (type === "folder" && action !== "chmod") return chore.empty === true || chore.name !== undefined;
  const namesSome = /[^*.]/.test(chore.name ?? "") || hasFilters({ ...chore, name: undefined, except: undefined });
  return namesSome || type === "link" || !folder.isWorkingFolder(path);
}

/** The chore with its action and limit stated, and its depth too where the wording implies one. */
export function settle(said: Chore, folder: WorkingFolder): Chore | undefined {
  if (!fitsItsAction(said, folder) || !namesItsFiles(said)) return undefined;
  if (isChange(said) && !isSpeltOut(said, folder)) return undefined;

  const chore = { ...said, action: said.action ?? "list" };
  if (chore.action === "search" && chore.showsFiles && !chore.showsLines) chore.action = "list";
  if (chore.isRanked) chore.limit ??= chore.isSingular ? 1 : RANKED;

  // "Delete *.log" means what it does in a shell.
  const isShellWord = chore.isBarePattern && !chore.isSearch && (chore.path === undefined || chore.depth === 1);
  if (isChange(chore) && isShellWord && (chore.depth ?? 1) === 1) {
    return { hidden: "not", nameCaseCounts: statedNameCase(chore) ?? true, ...chore, depth: 1 };
  }
  // "List the files in docs" may well mean no subfolders, but a question about certain files looks everywhere.
  const isListing = chore.action === "list" && !hasFilters(chore) && chore.type !== "link" && !chore.limit;
  if (chore.isSearch || !(isChange(chore) || isListing)) chore.depth ??= Infinity;
  return chore;
}
