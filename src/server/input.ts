import * as z from "zod";
import { invalid } from "../errors.ts";
import { type Fields, own } from "../expression/value.ts";
import { fields, parseShape, strict } from "../plan/shapes.ts";

/** What a route or a tool takes. */
export interface Takes<Shape extends z.ZodRawShape = z.ZodRawShape> {
  input?: Shape;
  /** Other names that callers reach for, with the name that each stands for. */
  aliases?: Record<string, string>;
  /** Puts another form of the whole input into the declared one. */
  adapt?: (given: Fields) => Fields;
}

export type InputOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export const text = z.string().min(1);
export const inputs = fields.optional().describe("Values for its inputs, by name");

/** A plan by itself, in place of `{ plan }`. Its `inputs` are then declarations, and not values. */
export const barePlan = (given: Fields): Fields => (Object.hasOwn(given, "steps") ? { plan: given } : given);

/** Makes the function that checks an input. An unknown name is an error, as it is on the command line. */
export function reader({ input = {}, aliases, adapt = (given) => given }: Takes) {
  const shape = strict(input);
  return (given: Fields, fixed: Fields = {}) => {
    const renamed = Object.entries(adapt(given)).map(([name, value]) => [own(aliases, name) ?? name, value]);
    const { data, faults } = parseShape(shape, { ...Object.fromEntries(renamed), ...fixed });
    if (!data) throw invalid("The request", faults, "invalid_argument");
    return data;
  };
}

export function schemaOf({ input = {} }: Takes) {
  const { properties = {}, required = [] } = z.toJSONSchema(z.object(input), {
    io: "input",
    override({ jsonSchema }) {
      // True of every object and integer, and so only noise.
      delete jsonSchema.propertyNames;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { type: "object" as const, properties, required };
}
