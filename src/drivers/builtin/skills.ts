import type { Driver } from "../driver.ts";
import { getSkill, listSkills, searchSkills } from "../skills/library.ts";

export const list: Driver = async ({ session }) => listSkills(session.home);

export const search: Driver = async ({ session, args }) =>
  searchSkills(session.home, args.query as string, args.limit as number);

export const get: Driver = async ({ session, args }) =>
  getSkill(session.home, args.name as string, args.file as string | undefined);
