import type { Fields } from "../../core/value.ts";
import { fields, flag, type InputsOf, text, withDefault } from "../inputs.ts";
import { operation } from "../operation.ts";

/** Lets a body be a whole manifest, or a definition with its id beside it, in place of `{ id, definition }`. */
function bareDefinition(body: Fields): Fields {
  if (Object.hasOwn(body, "definition")) return body;
  if (Object.hasOwn(body, "capabilities")) return { id: body.namespace ?? null, definition: body };
  const { id, namespace, resource, action, hash, origin, usage, available, related, ...definition } = body;
  return { id: id ?? [namespace, resource, action].filter(Boolean).join("."), definition };
}

const capabilityId = text("id", "a capability's id, such as git.log");

export const manifestsOperations = {
  put: operation({
    summary: "Define a capability, or replace its definition",
    role: "owner",
    args: [capabilityId, fields("definition", "the capability as a manifest writes it, or a whole manifest")],
    options: [withDefault(flag("overwrite", "replace a capability of that id", { notIn: ["http"] }), true)],
    http: [
      {
        at: "POST /api/commands",
        name: "commands.create",
        summary: "Define a new capability",
        fixed: { overwrite: false },
        adapt: bareDefinition,
      },
      { at: "PUT /api/commands/:id", name: "commands.replace", adapt: bareDefinition },
    ],
  }),
  remove: operation({
    summary: "Remove a capability that the owner defined",
    role: "owner",
    args: [capabilityId],
    http: [{ at: "DELETE /api/commands/:id", name: "commands.remove" }],
  }),
};

export type ManifestsInputs = InputsOf<typeof manifestsOperations>;
