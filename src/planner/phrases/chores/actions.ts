// The wordings that say what to do with the files: those that open a request, and those that close it.

import type { Chore } from "./chore.ts";
import { FOLDER, IGNORING_CASE, RANKS, sortings, THE_TEXT } from "./selections.ts";
import type { SlotValues } from "./slots.ts";
import { wording } from "./wording.ts";

const SHOW = "((list[s]|show[s]|display[s]|print[s]|output[s]|get[s]|give[s]|tell[s]) (me|out)?)";
const FIND = "(find[s]|locate[s]|(search[es]|look[s]) for)";
const WORK_OUT = `(${SHOW}|find[s]|calculate[s]|compute[s]|generate[s]|determine[s]|what (is|are)|what's)`;
const COUNT = `(count[s] (the? total? number of)?|${WORK_OUT} (the|a)? total? (number|count) of|(${SHOW}|count[s])? how many)`;
const SEARCH = "(search[es] for?|look[s] for|grep[s] for?|find[s])";
const DELETE = "(delete[s]|remove[s]|erase[s]|get rid of|rm)";
const COPY = "(copy|copies|cp)";
const MOVE = "(move[s]|mv)";
const FACT =
  "(full? path[s]|name[s]|filename[s]|file (name[s]|path[s]|sizes)|filepath[s]|line numbers|details|sizes|permissions|owner[s]|modification (time[s]|date[s]))";
const FACTS = `${FACT} (and ${FACT})?`;
const SIZE = "(file? size|disk (usage|space))";
const SUM = "(checksum[s]|hash[es]|sum[s]|digest[s])";
const PERMISSIONS = "(permission[s]|mode)";
const IN = "(in|of|across|from|within|for)";
const THEN = "(and then?|then)";
const THEM = "(them all?|all of them|each of them|each one|(those|these) files)";
const EVERY_FILE = `(${THEM}|(each|every) file)`;

/** Each verb with the endings that an archive of its making can have. */
const PACKING: [string, string[]][] = [
  ["zip[s]", ["zip"]],
  ["tar[s]", ["tar", "tar.gz", "tgz"]],
  ["compress[es]", ["zip", "tar.gz", "tgz"]],
  ["(archive[s]|pack[s])", ["zip", "tar", "tar.gz", "tgz"]],
];

const counting = ({ unit }: SlotValues): Chore => ({ action: "measure", unit });
const totalling = ({ unit }: SlotValues): Chore => ({ action: "measure", unit, isTotal: true });
const hashing = ({ algorithm }: SlotValues): Chore => ({ action: "checksum", algorithm });
const settingMode = ({ mode }: SlotValues): Chore => ({ action: "chmod", newMode: mode });
const replacing = ({ quoted, newText }: SlotValues): Chore => ({
  action: "replace",
  text: quoted,
  replacement: newText,
});

const REPLACE = `replace[s] ((all|every) (occurrence[s]|instance[s]) of|all)? ${THE_TEXT}? {quoted} (with|by) {newText}`;

/** The wordings for a search, with the text either evident or announced as "the word". */
const searching = (before: string, after: string, more: Chore = {}) =>
  ["{text}", `${THE_TEXT} {word}`].map((text) =>
    wording(`${before} ${text} ${after}`, (values) => ({
      action: "search",
      text: values.text ?? values.word,
      ...more,
    })),
  );

export const COURTESY = wording("(can|could|would|will) you|i (want|need|would like) to|i'd like to");

export const OPENINGS = [
  wording(`${SHOW} (a (long|detailed)? (list|listing) of|the list of|all? the? ${FACTS} (of|for))?|what are|which`),
  wording(`${FIND} (and ${SHOW})? (the? ${FACTS} of)?`, { isSearch: true }),
  ...[`the? {folder} ${FOLDER}?`, `the? ${FOLDER} {folder}`, `the? {folder} ${FOLDER}? tree`].map((place) =>
    wording(`search[es] (in|through)? ${place} recursively? for`, ({ folder }) => ({ path: folder, isSearch: true })),
  ),
  wording(`(${FIND} and)? ${COUNT}`, { action: "count" }),
  wording(
    `${WORK_OUT}? the? (total|combined|overall) ${SIZE} (in bytes)? (of|used by)|(sum[s] up?|add[s] up) the? sizes of`,
    {
      action: "size",
    },
  ),
  wording(`(count[s]|(count[s]|${WORK_OUT}) the? number of|how many) (all? the?) {unit} (are there?)? ${IN}`, counting),
  wording(`${WORK_OUT} the? {unit} count[s] ${IN}`, counting),
  wording(`(count[s]|${WORK_OUT})? the? total (number of)? {unit} count? ${IN}`, totalling),
  wording(`${WORK_OUT}? (the|an|a)? {algorithm} ${SUM}? (of|for)`, hashing),
  wording(`${WORK_OUT}? (the|a)? checksum[s] (of|for)`, { action: "checksum" }),
  wording(`${SHOW} the? content[s] of|cat|concatenate[s]`, { action: "read" }),
  ...searching(SEARCH, "(in|within|across|inside)"),
  ...searching(SEARCH, `${IGNORING_CASE} in`, { ignoresCase: true }),
  ...searching(`(${SHOW}|find[s]) all? the? lines (containing|that contain|with)`, "(in|from)"),
  wording("(search[es]|grep[s]) (in|through)?", { action: "search" }),

  wording(DELETE, { action: "delete" }),
  wording(`${FIND} and ${DELETE}`, { action: "delete", isSearch: true }),
  wording(COPY, { action: "copy" }),
  wording(`${FIND} and ${COPY}`, { action: "copy", isSearch: true }),
  wording(MOVE, { action: "move" }),
  wording(`${FIND} and ${MOVE}`, { action: "move", isSearch: true }),
  ...PACKING.flatMap(([verb, archiveEndings]) => [
    wording(`${verb} up?`, { action: "archive", archiveEndings }),
    wording(
      `(create[s]|make[s]) (a|an|the) ${verb} (archive|file)? ((named|called)? {archive})? (of|from|with|containing)`,
      ({ archive }) => ({ action: "archive", archiveEndings, target: archive }),
    ),
  ]),
  wording(`(change[s]|set[s]) the? ${PERMISSIONS} (of|for|on)|chmod`, { action: "chmod" }),
  wording(`chmod {mode} (on|for)?`, settingMode),
  wording(`(change[s]|set[s]) the? ${PERMISSIONS} to {mode} (for|on)`, settingMode),
  wording("make[s]", { action: "chmod", needsAdjective: true }),
  wording(`${REPLACE} (in|across|within|throughout)`, replacing),
];

const NEW_MODES = { executable: "+x", "(read-only|read only)": "a-w" };
/** What completes the opening's verb: "move … to backup". */
export const COMPLEMENTS = [
  ...[`the? {folder} ${FOLDER}?`, `the? ${FOLDER} {folder}`].map((place) =>
    wording(`(to|into) ${place}`, ({ folder }) => ({ target: folder })),
  ),
  wording("(to|into|as) ((a|an|the) (archive|file|tarball))? (named|called)? {archive}", ({ archive }) => ({
    target: archive,
  })),
  wording("to {mode}", ({ mode }) => ({ newMode: mode })),
  ...Object.entries(NEW_MODES).map(([word, newMode]) => wording(word, { newMode, hasAdjective: true })),
  wording("for {text}", ({ text }) => ({ text, hasObject: true })),
  wording(`for ${THE_TEXT} {word}`, ({ word }) => ({ text: word, hasObject: true })),
];

/** A second verb, for the files that the first one found. */
export const SEQUELS = [
  wording(`${THEN} ${DELETE} ${THEM}`, { action: "delete" }),
  wording(`${THEN} ${COPY} ${THEM}`, { action: "copy" }),
  wording(`${THEN} ${MOVE} ${THEM}`, { action: "move" }),
  ...PACKING.map(([verb, archiveEndings]) => wording(`${THEN} ${verb} ${THEM}`, { action: "archive", archiveEndings })),
  wording(`${THEN} ((change[s]|set[s]) their ${PERMISSIONS}|chmod ${THEM})`, { action: "chmod" }),
  wording(`${THEN} make[s] ${THEM}`, { action: "chmod", needsAdjective: true }),
  wording(`${THEN} ${REPLACE} (in ${EVERY_FILE})?`, replacing),
  wording(`${THEN} replace[s] it with {newText}`, ({ newText }) => ({ action: "replace", replacement: newText })),
  wording(`${THEN} (count[s] ${THEM}|${SHOW} (their|the) (count|number))`, { action: "count" }),
  wording(`${THEN} ${WORK_OUT} (their|the) (total|combined) ${SIZE}`, { action: "size" }),
  wording(`${THEN} ${SHOW} (their|its) (content[s]|text)`, { action: "read" }),
  wording(`${THEN} count[s] (their|the total? (number of)?) {unit} (in them)?`, totalling),
  wording(`${THEN} count[s] the? (number of)? {unit} (in|of) each (file|one|of them)?`, (values) => ({
    ...counting(values),
    isEach: true,
  })),
  wording(`${THEN} ${WORK_OUT} (their|the) {algorithm} ${SUM}? ((of|for) ${EVERY_FILE})?`, hashing),
  wording(`${THEN} (search[es]|grep[s]) (in|within)? ${EVERY_FILE}`, { action: "search" }),
  ...Object.entries(RANKS).map(([sort, rank]) =>
    wording(`${THEN} ${SHOW} only? the {count}? ${rank} (one|file)?`, ({ count = 1 }) => ({
      action: "list",
      sort: sort as Chore["sort"],
      limit: count,
    })),
  ),
];

/** What may end any request. */
export const CLOSINGS = [
  wording(`${THEN} ${SHOW} only? (${THEM}|(their|its|the) (matched|matching)? ${FACTS}) only?`, { showsFiles: true }),
  wording(`(along? with|showing) their? ${FACTS}|in long (listing)? format`, { showsFiles: true }),
  wording(`${THEN} ${SHOW} the (matched|matching) lines ((along? with|and) (their|the)? ${FACTS})?`, {
    action: "search",
    showsLines: true,
  }),
  ...sortings(`${THEN} (sort[s]|order[s]) (${THEM}|the results)`),
  ...sortings("(sorted|ordered)"),
  wording("in-place|in place", { action: "replace" }),
  wording("in a? (human-readable|human readable) (format|form)", { showsFiles: true }),
  wording("in bytes", { action: "size" }),
  wording("in total", { isTotal: true }),
];
