import { flag, type InputsOf, text } from "../inputs.ts";
import { operation } from "../operation.ts";

const failingId = text("id", "the capability that fails");
const approveCalls = flag("yes", "approve the calls without a prompt", { short: "y" });

export const repairsOperations = {
  copy: operation({
    summary: "Put a definition in the user's folder, to edit, unless it is there already",
    role: "owner",
    args: [failingId],
  }),
  verify: operation({
    summary: "Run a capability's last failed call again",
    role: "agent",
    args: [failingId],
    options: [approveCalls],
    startsJob: true,
  }),
  tryCandidate: operation({
    summary:
      "Replay recorded calls on both versions, and install the candidate if it is no worse and reaches nothing new",
    role: "owner",
    args: [failingId, text("path", "the manifest that holds the candidate")],
    options: [approveCalls],
  }),
  rollback: operation({ summary: "Take the last repair back", role: "owner", args: [failingId] }),
};

export type RepairsInputs = InputsOf<typeof repairsOperations>;
