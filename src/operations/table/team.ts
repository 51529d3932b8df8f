import { type InputsOf, text } from "../inputs.ts";
import { operation } from "../operation.ts";

export const teamOperations = {
  share: operation({
    summary: "Give the catalogue, with the manifests and rules that `behest sync` takes, and no credential",
    role: "viewer",
    http: [{ at: "GET /api/config", name: "config" }],
  }),
  sync: operation({
    summary: "Take a team server's plugins and plans",
    role: "owner",
    options: [text("server", "the team's server, in place of BEHEST_SERVER", { label: "url" })],
  }),
  leave: operation({ summary: "Give up the team's capabilities and its rules", role: "owner" }),
};

export type TeamInputs = InputsOf<typeof teamOperations>;
