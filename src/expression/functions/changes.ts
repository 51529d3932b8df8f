// The methods that change their list. The evaluator lets them have only a list that the expression built.

import type { Value } from "../../core/value.ts";
import { INTEGER, itemsOf, listOf, NULL, union } from "../variants.ts";
import { define, type Table } from "./entry.ts";
import { anItem, sameItems } from "./lists.ts";

/** How many items can be moved along a list for one unit of work. */
const MOVES_PER_UNIT = 16;

export const changes: Table = {
  push: define(["list", "any..."], INTEGER, ({ budget }, list, items) => {
    budget.growth(list.length, items.length);
    for (const item of items) list.push(item);
    return list.length;
  }),
  pop: define(["list"], anItem, (_, list) => list.pop()),
  shift: define(["list"], anItem, ({ budget }, list) => {
    budget.spend(list.length / MOVES_PER_UNIT);
    return list.shift();
  }),
  unshift: define(["list", "any..."], INTEGER, ({ budget }, list, items) => {
    budget.growth(list.length, items.length);
    budget.spend(list.length + items.length);
    return replaceItems(list, items.concat(list)).length;
  }),
  splice: define(["list", "number", "number?", "any..."], sameItems, ({ budget }, list, start, count, items) => {
    budget.items(list.length + items.length);
    const before = list.slice(0, start);
    const removed = list.slice(before.length, count === undefined ? undefined : before.length + Math.max(count, 0));
    replaceItems(list, before.concat(items, list.slice(before.length + removed.length)));
    return removed;
  }),
  fill: define(
    ["list", "any", "number?", "number?"],
    (list, value, start) => listOf(start ? union([itemsOf(list), value]) : value),
    (_, list, value, start, end) => list.fill(value, start, end),
  ),
  forEach: define(
    ["list", "function"],
    NULL,
    (_, list, act) => void list.forEach((item, at) => void act(item, at, list)),
  ),
};

/** Gives a list other items. A spread would overflow the stack for a long one. */
export function replaceItems(list: Value[], items: Value[]): Value[] {
  list.length = 0;
  for (const item of items) list.push(item);
  return list;
}

const names = (text: string): Set<string> => new Set(text.split(" "));

export const ADDS_ITEMS = names("push unshift splice fill");
/** These two change a list that the expression built, and give a changed copy of any other. */
export const REORDERS = names("sort reverse");
export const CHANGES_ITS_LIST = new Set([...ADDS_ITEMS, ...REORDERS, "pop", "shift"]);

/** The functions whose result is always a new list or object, or for `sort`, `reverse` and `fill` one that is changeable. */
export const BUILDS_ITS_RESULT = names(
  "map filter flatMap flat slice concat chunk unique sort toSorted sortBy reverse toReversed with splice fill split match " +
    "matchAll keys values entries countBy keyBy groupBy range Array Array.from Object.keys Object.values Object.entries " +
    "Object.fromEntries Object.assign Object.groupBy",
);
