// Puts what a look found into the room that the prompt has for it. Every name is quoted or plain, and so stays data.

import { toJson } from "../../core/value.ts";
import { matchesIn, shortType, type Terms } from "../model/short-type.ts";
import { bytesOf, clip } from "../model/signature.ts";
import { looksLikeData } from "../shapes.ts";
import { namedKeys } from "./named-keys.ts";
import { fingerprintOf } from "./reliance.ts";
import type { Column, Dataset, FileSight, Listing, Sight } from "./sight.ts";

const NAME_LENGTH = 120;
/** With less than this, a line would say nothing of use. */
const LEAST_BYTES = 110;
const ROOM_FOR_COUNT = 15;
const LISTING_BYTES = 1200;
/** A table or a document shows no more than this until the model asks to look at its file. */
const UNASKED_BYTES = 2400;

/** Writes some lines in about this many bytes. */
type Block = (room: number) => string;

const spell = (name: string): string => (/^[\p{L}\p{N}_./~*-]+$/u.test(name) ? name : toJson(name));
const quote = (name: string): string => toJson(clip(name, NAME_LENGTH));

/** The first of these texts that fit. */
function leading(texts: string[], room: number): string[] {
  let left = room;
  return texts.filter((text) => {
    left -= bytesOf(text);
    return left >= 0;
  });
}

/** As many items as fit, in their own order. Those that the request speaks of are the last to go. */
function fitting(items: string[], room: number, terms: Terms, isWhole = true): string {
  const byWorth = items
    .map((text, at) => ({ text, at, worth: matchesIn(text, terms) }))
    .sort((a, b) => b.worth - a.worth);
  const count = leading(
    byWorth.map(({ text }) => text),
    room - ROOM_FOR_COUNT,
  ).length;
  const kept = new Set(byWorth.slice(0, count).map(({ at }) => at));
  const more = items.length - kept.size;
  const rest = !isWhole ? ["and many more"] : more > 0 ? [`and ${more} more`] : [];
  return [...items.filter((_, at) => kept.has(at)), ...rest].join(", ");
}

/** Gives each block what it needs, as far as equal shares allow. The last are left out if there are too many. */
function share(blocks: Block[], room: number): string {
  const shown = blocks.slice(0, Math.max(1, Math.floor(room / LEAST_BYTES)));
  const texts = shown.map((block) => block(room));
  const smallestFirst = [...texts.keys()].sort((a, b) => bytesOf(texts[a]) - bytesOf(texts[b]));
  let left = room;
  for (const [served, at] of smallestFirst.entries()) {
    const fairShare = left / (shown.length - served);
    if (bytesOf(texts[at]) > fairShare) texts[at] = (shown[at] as Block)(fairShare);
    left -= bytesOf(texts[at]);
  }
  const rest = shown.length < blocks.length ? [`(and ${blocks.length - shown.length} more)`] : [];
  return [...texts.filter(Boolean), ...rest].join("\n");
}

function showColumn({ name, type, detail }: Column): string {
  const label = name === undefined ? "(name not shown)" : /^[A-Za-z_]\w*$/.test(name) ? name : toJson(name);
  return `${label}: ${clip(type, NAME_LENGTH)}${detail ? ` (${detail})` : ""}`;
}

/** A sheet is often called after a month or a year, which tells nothing of anyone. */
function showPartName(name: string): string {
  const undated = name.replace(/(?<!\d)(19|20)\d\d([-_.]\d\d){0,2}(?!\d)/, "");
  return looksLikeData(undated) ? "(name not shown)" : quote(name);
}

function showDataset({ columns, shape, note, isWhole, value }: Dataset, room: number, terms: Terms): string {
  const ending = [!isWhole && value !== null && "(from its start)", note, namedKeys(value, shape, terms)].filter(
    Boolean,
  );
  const left = room - bytesOf(ending);
  if (value === null) return note ?? "not read";
  if (columns) return [`{ ${fitting(columns.map(showColumn), left - 8, terms)} }[]`, ...ending].join(" ");
  // `shortType` keeps only roughly to its room.
  return [clip(shortType(shape, left * 0.8, terms), Math.max(left, 20)), ...ending].join(" ");
}

export interface View {
  terms: Terms;
  /** The samples of a file, or none if they may not be sent. */
  samples(file: FileSight): string[];
  wasAskedFor(sight: Sight): boolean;
}

const sampleBlock =
  (lines: string[]): Block =>
  (room) => {
    const kept = leading(
      lines.map((line) => `  ${line}`),
      room,
    );
    return kept.length > 0 ? kept.join("\n") : `  ${clip(lines[0] ?? "", Math.max(20, room / 2))}`;
  };

/** The blocks for files that have one shape. */
function fileBlocks([file, ...alike]: [FileSight, ...FileSight[]], view: View, most: number): Block[] {
  const { path, format, datasets, note } = file;
  const samples = view.samples(file);
  const others = alike.length > 0 ? `, like ${alike.map((other) => spell(other.path)).join(" and ")}` : "";
  const kind = format === "text" && samples.length === 0 ? "text, whose lines need samples" : format;
  const heading = `${spell(path)} (${kind}${clip(others, NAME_LENGTH)})${note ? ` ${note}` : ""}`;
  const blockOf =
    (label: string, dataset: Dataset): Block =>
    (room) =>
      `${label}: ${showDataset(dataset, Math.min(room, most) - bytesOf(label), view.terms)}`;

  const [only] = datasets;
  const noun = format === "xlsx" ? "sheet" : "table";
  const worth = ({ name = "" }: Dataset) => matchesIn(name, view.terms);
  const parts = datasets
    .toSorted((a, b) => worth(b) - worth(a))
    .map((dataset) =>
      blockOf(`  ${dataset.isHidden ? "hidden " : ""}${noun} ${showPartName(dataset.name ?? "")}`, dataset),
    );
  const withParts: Block = (room) => [heading, share(parts, room - bytesOf(heading))].filter(Boolean).join("\n");
  const shape = only && only.name === undefined ? blockOf(heading, only) : withParts;
  return samples.length > 0 ? [shape, sampleBlock(samples)] : [shape];
}

function listingBlock(target: string, { names, isWhole }: Listing, terms: Terms, most: number): Block {
  const label = target === "." ? "The working folder has" : `${spell(target)} has`;
  return (room) =>
    `${label}: ${fitting(names.map(spell), Math.min(room, most) - bytesOf(label), terms, isWhole) || "nothing"}`;
}

function blocksOf(sight: Sight, view: View): Block[] {
  const { target, listing, files, obstacle } = sight;
  if (obstacle) return [() => `${spell(clip(target, NAME_LENGTH))}: ${obstacle}`];
  const scale = view.wasAskedFor(sight) ? 4 : 1;
  const byShape = new Map<string, [FileSight, ...FileSight[]]>();
  for (const file of files) {
    const shape = fingerprintOf(file);
    byShape.set(shape, [...(byShape.get(shape) ?? []), file] as [FileSight, ...FileSight[]]);
  }
  return [
    ...[...byShape.values()].flatMap((alike) => fileBlocks(alike, view, UNASKED_BYTES * scale)),
    ...(listing ? [listingBlock(target, listing, view.terms, LISTING_BYTES * scale)] : []),
  ];
}

/** The first sights matter most. */
export const describeSights = (sights: Sight[], view: View, room: number): string =>
  share(
    sights.flatMap((sight) => blocksOf(sight, view)),
    room,
  );
