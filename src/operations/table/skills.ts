import { count, type InputsOf, optional, text } from "../inputs.ts";
import { operation } from "../operation.ts";

export const skillsOperations = {
  add: operation({
    summary: "Add a skill, or a folder of skills; later changes there apply by themselves",
    role: "owner",
    args: [text("dir", "a folder with a SKILL.md, or a folder of such folders")],
  }),
  remove: operation({ summary: "Forget a folder that was added; its files stay", role: "owner", args: [text("dir")] }),
  list: operation({ summary: "List the skills", role: "viewer" }),
  search: operation({
    summary: "Find skills by what they cover",
    role: "viewer",
    args: [text("words", "", { joinedBy: " " })],
    options: [count("limit", "the most to show", { label: "n" })],
  }),
  get: operation({
    summary: "Give a skill's SKILL.md, or another of its files",
    role: "viewer",
    args: [text("name"), optional(text("file"))],
  }),
  teach: operation({ summary: "Give a SKILL.md that teaches an agent to use behest", role: "viewer" }),
};

export type SkillsInputs = InputsOf<typeof skillsOperations>;
