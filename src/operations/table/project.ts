import { flag, type InputsOf, text } from "../inputs.ts";
import { operation } from "../operation.ts";

// None of these has a route: only a person on this machine trusts a project.
export const projectOperations = {
  trust: operation({
    summary: "Show the nearest .behest/ folder, and then load its plans, manifests and sources",
    role: "owner",
    options: [
      flag("yes", "trust it without a prompt", { short: "y" }),
      flag("refresh", "also import the sources that have not changed again"),
      text("seen", "the `digest` of the review that was approved", { notIn: ["cli"] }),
    ],
  }),
  revoke: operation({ summary: "Stop loading the nearest .behest/ folder", role: "owner" }),
  check: operation({ summary: "Check every plan of the project, running nothing", role: "viewer" }),
};

export type ProjectInputs = InputsOf<typeof projectOperations>;
