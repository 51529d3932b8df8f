import type { Fields } from "../../core/value.ts";
import { count, fields, flag, type InputsOf, optional, text, textFields } from "../inputs.ts";
import { operation } from "../operation.ts";

const specInBody = {
  rename: { location: "url" },
  aliases: { location: "url", baseUrl: "base_url" },
  /** `spec` can stand for either of the two ways to give the document. */
  adapt: ({ spec, ...rest }: Fields): Fields =>
    spec === undefined ? rest : { ...rest, [typeof spec === "string" ? "url" : "document"]: spec },
};

export const openapiOperations = {
  add: operation({
    summary: "Make each operation of an OpenAPI 3 or Swagger 2 document a capability",
    role: "owner",
    args: [
      text("name", "the namespace of its capabilities"),
      optional(text("location", "a JSON or YAML file, or its URL", { label: "spec" })),
    ],
    options: [
      fields("document", "the document itself, in place of its location", { notIn: ["cli"] }),
      text("base_url", "the API's address, in place of the document's", { label: "url" }),
      textFields("headers", "send with every call, as 'X-Key: ${{ secrets.KEY }}'"),
      count("max_pages", "lists fetch all their pages, up to this many"),
      flag("external_refs", "also read the files and URLs that it refers to", { notIn: ["http"] }),
    ],
    http: [
      { at: "POST /api/specs", name: "specs.add", ...specInBody },
      { at: "PUT /api/specs/:name", name: "specs.replace", ...specInBody },
    ],
  }),
};

export type OpenapiInputs = InputsOf<typeof openapiOperations>;
