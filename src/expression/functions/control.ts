import { DeclaredFailure, ExpressionError } from "../error.ts";
import { NULL, union } from "../variants.ts";
import { define, type Table } from "./entry.ts";

export const control: Table = {
  fail: define(["any"], NULL, ({ budget }, message) => {
    throw new DeclaredFailure(budget.text(message), "Check the step's arguments.");
  }),
  attempt: define(
    ["function", "any?"],
    (result, fallback) => union([result, fallback ?? NULL]),
    ({ budget }, compute, fallback) => {
      try {
        return compute();
      } catch (error) {
        if (!(error instanceof ExpressionError)) throw error;
        // Making an error is slow. This also throws again if it was the budget that ran out.
        budget.spend(500);
        return fallback;
      }
    },
    () => [],
  ),
};
