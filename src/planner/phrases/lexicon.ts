/** Everyday English, as far as the planner knows it. Nothing here names a capability. */

const words = (text: string): string[] => text.trim().split(/\s+/);
const setOf = (text: string): ReadonlySet<string> => new Set(words(text));

/** "And its subfolders", "including all subdirectories" and the like. */
const SUBFOLDER_PHRASES = ["and", "including", "with", "and in"].flatMap((opener) =>
  ["", "its ", "the ", "all ", "all its ", "all of its ", "any "].flatMap((article) =>
    ["subfolders", "sub-folders", "subdirectories", "sub-directories"].map((noun) => `${opener} ${article}${noun}`),
  ),
);

/** "And everything in it", "with all of its contents" and the like. */
const CONTENTS_PHRASES = ["and", "with", "including"].flatMap((opener) =>
  ["its contents", "all its contents", "all of its contents", "everything in it"].map((what) => `${opener} ${what}`),
);

/** Each word, or run of words, stands for the key. */
export const SYNONYMS: Record<string, string> = {
  show: "list, display, print, print out, pretty print, pretty-print, get, give, tell, see, view, read, output, look at, pull up, bring up, a list of, the list of, provide, gimme, remind, know, find out, preview, peek at, take a look at, have a look at",
  find: "locate, look for, look up",
  please:
    "kindly, pls, plz, thanks, thank you, hey, hi, ok, okay, just, quickly, for me, can you, could you, would you, will you, " +
    "can i, could i, i want to, i want, i need to, i need, need, need to, i would like to, i would like, i'd like to, i'd like, let me, " +
    "let's, go ahead and, help me, to know, i want know, i wanna, wanna, i wonder, do you know, hello, yo, thx, ty, cheers, " +
    "good morning, good afternoon, good evening, is it possible to, would it be possible to, may i, i am needing, i was wondering, " +
    "many thanks, thanks a lot, thanks in advance, asap, um, hmm, oh, alright, sorry, ok so, okay so, i'm curious, i am curious, quick question, quick one, real quick, can u, could u, would you mind, if you can, if possible, if you don't mind, exactly, actually, right now, currently, at the moment, so far, in total, altogether, overall",
  the: "a, an, the very, the whole, the entire, any, anything, anyone, anybody, anywhere, something, there, that, the word, the text, the string, the phrase, the term",
  is: "are, was, were, am, be, been, do, does, did, has, have, had, got, we, we're, we've, there's, our, you, is set, is written, is defined, is listed, are listed, exist, is present",
  what: "which, what's, whats",
  who: "who's, whos",
  where: "whose",
  i: "me, my, mine, i've, i'm, im, ive",
  it: "them, its, their, those, the result, the results, the output, the number, the count, the answer, the list, the response, the input",
  all: "every, all of",
  here:
    "this folder, this directory, this dir, this repo, this repository, this project, this codebase, the project, the repo, " +
    "the repository, the codebase, my project, my repo, current folder, current directory, the current folder, " +
    "the current directory, this machine, this computer, my machine, my computer",
  next: "then, and then, after that, afterwards, finally, followed by",
  and: "also, and also, plus, as well as, along with, &",
  in: "inside, within, across, throughout",
  to: "into, onto",
  called: "named, titled, with the name, with name",
  containing: "contain, mention, mentioning, that say, saying, with the word, with the text, with the string",
  over: "above, more than, greater than, higher than, exceeding, exceed, >",
  under: "below, less than, lower than, fewer than, <",
  larger: "bigger, heavier",
  largest: "biggest, heaviest",
  smallest: "tiniest",
  big: "large, heavy",
  last: "latest, newest, recent, recently, lately, most recent, most recently, final, last few, past few",
  first: "initial",
  count:
    "how many, count the number of, count the total number of, the count of, number of, the number of, total number of, the total number of",
  folder: "directory, dir, subfolder, subdirectory",
  change: "modify, modification, edit, update",
  create: "make, made, generate",
  zip: "zip up",
  tar: "tar up",
  switch: "switch over, switch back, go back, jump, hop",
  delete: "remove, erase, rm, get rid of, throw away",
  save: "write, export, store, dump",
  copy: "duplicate",
  compute: "calculate, work out",
  pointing: "that points, which points",
  convert: "turn, transform",
  checkout: "check out",
  reachable: "online, alive, responding",
  search: "grep",
  free: "available, left, remaining",
  disk: "drive, hard drive, storage, hard disk",
  space: "room",
  memory: "ram, memory usage, memory use",
  cpu: "cpu usage, processor",
  line: "lines of code",
  use: "eat, consume, hog, hogging, occupy, take, take up, takes up, taking up, use up, using up, eating up",
  beginning: "start",
  details: "info, information",
  sum: "total",
  average: "mean, avg",
  group: "break down, breakdown",
  program: "app, application",
  distinct: "unique",
  uncommitted:
    "anything to commit, something to commit, left to commit, not committed, not yet committed, not committed yet",
  maximum: "max",
  minimum: "min",
  descending:
    "desc, decreasing, from high to low, high to low, from highest to lowest, highest to lowest, from largest to smallest",
  ascending:
    "asc, increasing, alphabetically, from low to high, low to high, from lowest to highest, lowest to highest, from smallest to largest",
  yaml: "yml",
  jsonl: "json lines, ndjson",
  character: "char",
  row: "record, entry, item",
  appear: "occur",
  achieve: "did i do, have i done, did i get done",
  summarize: "summarise",
  standup: "stand-up, stand up",
  repository: "repo",
  insensitive: "case-insensitive, case insensitive, case-insensitively, case insensitively, ignoring case, ignore case",
  recursive: ["recursively", "at any depth", ...SUBFOLDER_PHRASES, ...CONTENTS_PHRASES].join(", "),
  message: "msg, -m",
  whether: "if",
};

/** Courtesies that may be asking whether to do a thing: "can I delete it?" */
export const WONDERING = /^(can|could|may) i$|wonder|know|question|curious|possible to/;

/** Courtesies that may be asking for something new: "I want a folder called drafts". */
export const WISHING = /(want|need|like)$/;

/** A request may describe what it wants done, as a manual page would: "Removes the file a.txt". */
export const DESCRIBING = /^(Count|Create|Remove|Delete|Move|Rename|Replace|Make|Set|Extract|Calculate|Compute)s\b/;

export const PREPOSITIONS = setOf(
  "in of for from on at under with to by as per over than about against between called containing",
);
/** Before a place, any of these says the same. */
export const LOCATIVES = setOf("in of for from on at under");
/** Verbs that ask for something and say nothing of what. */
export const VAGUE_VERBS = setOf("show find check what");

/** Words that may be in a request or in an example without being in the other. */
export const GLUE = setOf("the please of in on at for from with to");
/** These count as glue only for a read, so that a question never makes a change. */
export const READ_GLUE = setOf("show find check what is all whether");
/** Ignored in a request, but needed when an example has them. */
export const ASIDES = setOf("i here ,");
/** Words that start a request of their own. */
export const OPENERS = setOf("show find check what who when where how is count");
/** Beside a preposition, the words that can follow a value. */
export const PHRASE_ENDS = setOf(", and please here since until before after between today yesterday this last");
/** Common words that are also common names of columns. */
export const COLUMN_WORDS = setOf("name date size type total count time year month");

/** Never taken for a name or any other free value, unless quoted. */
export const RESERVED = setOf(`
  not no none never nor neither without except excluding exclude but other others else besides only unless or either
  everything everyone everybody everywhere anyone anybody anywhere someone somebody nothing nobody some each both most
  least more less few many much this these us him her his they he she myself why how when so because while until till
  since before after between during ago now today yesterday tomorrow tonight morning evening noon midnight hour day
  week weekend weekday month year time date monday tuesday wednesday thursday friday saturday sunday january february
  march april may june july august september october november december old older oldest new newer small smaller long
  short same different previous current again back up down out off stuff thing things file name size type unused
  duplicate empty broken temporary comma semicolon newline tab whitespace underscore
  uppercase lowercase missing blank null negative positive odd even hidden remote parent
  highest lowest length frequency`);

export const NUMBER_WORDS = words(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen twenty`);

/** Kinds of file, with their extensions. */
export const FILE_KINDS: Record<string, string> = {
  markdown: "md",
  python: "py",
  javascript: "{js,jsx,mjs,cjs}",
  typescript: "{ts,tsx,mts,cts}",
  rust: "rs",
  ruby: "rb",
  golang: "go",
  shell: "sh",
  text: "txt",
  yaml: "{yaml,yml}",
  html: "{html,htm}",
  image: "{png,jpg,jpeg,gif,svg,webp}",
  jpeg: "{jpg,jpeg}",
  excel: "{xls,xlsx}",
};

export const EXTENSIONS =
  setOf(`md py js jsx ts tsx rs rb go sh txt yml json jsonl csv tsv log xml toml ini css scss java
  kt swift c h cpp cs php sql pdf png jpg gif svg zip tmp bak vue mp3 mp4 docx xlsx`);
