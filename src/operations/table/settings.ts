import type { Value } from "../../core/value.ts";
import { flag, type InputsOf, inputOfType, optional, text } from "../inputs.ts";
import { operation } from "../operation.ts";

export const settingsOperations = {
  show: operation({
    summary: "Show the settings",
    role: "owner",
    http: [{ at: "GET /api/settings", name: "settings" }],
  }),
  set: operation({
    summary: "Change one setting, or remove it if no value is given",
    role: "owner",
    args: [text("key", "such as model.name"), optional(inputOfType<Value>({})("value", "", { notIn: ["cli"] }))],
  }),
  enable: operation({
    summary: "Switch a capability on or off",
    role: "owner",
    args: [text("id", "a capability's id, such as git.log"), flag("enabled")],
    http: [{ at: "PATCH /api/commands/:id", name: "commands.enable" }],
  }),
  init: operation({ summary: "Write a commented config and an example manifest", role: "owner" }),
  doctor: operation({ summary: "Check the settings, manifests and model", role: "owner" }),
};

export type SettingsInputs = InputsOf<typeof settingsOperations>;
