export { count } from "./count.ts";
export { replace } from "./replace.ts";
export { files, filter, occurrences, search } from "./search.ts";
