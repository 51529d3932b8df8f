import { getSkill, listSkills, searchSkills } from "../sources/skills/read/library.ts";
import type { Builtin } from "./builtin.ts";

export const list: Builtin<"skills.list"> = async ({ session }) => listSkills(session.home);

export const search: Builtin<"skills.search"> = async ({ session, args }) =>
  searchSkills(session.home, args.query, args.limit);

export const get: Builtin<"skills.get"> = async ({ session, args }) => getSkill(session.home, args.name, args.file);
