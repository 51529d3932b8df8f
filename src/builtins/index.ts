// The capabilities that run inside behest. To add one, declare it in capabilities/MODULE.yaml with `builtin: MODULE.NAME`,
// run `npm run generate` to get its types, and export NAME from that module here. The compiler checks it against the manifest.

import { CallFailure } from "../core/call-failure.ts";
import { BehestError } from "../core/errors.ts";
import { own } from "../core/value.ts";
import type { Driver } from "../drivers/driver.ts";
import type { Builtin, BuiltinId } from "./builtin.ts";
import { inOrder } from "./files/in-order.ts";

type ModuleName<Id = BuiltinId> = Id extends `${infer Module}.${string}` ? Module : never;

/** What a module must export: a function for each of its built-ins, of the type that the manifest gives it. */
type BuiltinModule<Module extends ModuleName> = {
  [Id in BuiltinId as Id extends `${Module}.${infer Name}` ? Name : never]: Builtin<Id>;
};

/** `builtin: fs.read` is the export `read` of the module `fs`, which loads when it is first called. */
const MODULES: { [Module in ModuleName]: () => Promise<BuiltinModule<Module>> } & Record<
  string,
  () => Promise<object>
> = {
  fs: () => import("./fs/index.ts"),
  text: () => import("./text/index.ts"),
  git: () => import("./git/index.ts"),
  data: () => import("./data/index.ts"),
  query: () => import("./query/index.ts"),
  http: () => import("./http.ts"),
  sys: () => import("./sys/index.ts"),
  tasks: () => import("./tasks/index.ts"),
  llm: () => import("./llm.ts"),
  script: () => import("./script/index.ts"),
  // Only imported Uni-CLI adapters use these, so they have no bundled manifest.
  markup: () => import("./markup.ts"),
  web: () => import("./web.ts"),
  notify: () => import("./notify.ts"),
  notes: () => import("./notes.ts"),
  skills: () => import("./skills.ts"),
  undo: () => import("./undo/index.ts"),
};

/** For the system's most common errors: what is wrong with the path, and what to do about it. */
const PATH_ERRORS: Record<string, [problem: string, suggestion: string]> = {
  ENOENT: ["does not exist", "Check the path. A relative one starts from the folder that the job runs in."],
  ENOTDIR: ["is not a folder, or is not in one", "Check the path."],
  EISDIR: ["is a folder", "Name a file."],
  EEXIST: ["already exists", "Choose another name."],
  ENOTEMPTY: ["is a folder that is not empty", "Set `recursive` to delete it with all that it holds."],
  ENOSPC: ["cannot be written, because its disk is full", "Free some space."],
  ELOOP: ["is a link that leads back to itself, or is under one", "Correct the link."],
  EROFS: ["is on a disk that is read-only", "Choose another place."],
  EACCES: ["cannot be used: permission is denied", "Check its permissions."],
  EPERM: ["cannot be changed like this by this user", "Check who owns it, and whether its disk allows that."],
};

function explainPathError(error: NodeJS.ErrnoException): never {
  const [problem, suggestion] = own(PATH_ERRORS, error.code ?? "") ?? [];
  throw problem && error.path ? new CallFailure(`${error.path} ${problem}.`, { suggestion, cause: error }) : error;
}

/** The built-ins that change files. Each must reach them only through its call's `Disk`, because a preview runs it. */
export const CHANGES_FILES = new Set([
  ...["git.restore", "git.stash", "git.unstash", "git.revert", "git.merge"],
  ...["fs.write", "fs.append", "fs.mkdir", "fs.copy", "fs.move", "fs.remove", "fs.archive"],
  ...["fs.archiveFiles", "fs.unpack", "fs.chmod", "fs.link"],
  ...["text.replace", "data.write", "data.convert", "data.set", "http.download", "notes.write"],
]);

export const callBuiltin: Driver = (call) =>
  CHANGES_FILES.has(call.capability.builtin ?? "") ? inOrder(call, () => runBuiltin(call)) : runBuiltin(call);

export const runBuiltin: Driver = async (call) => {
  const { builtin = "" } = call.capability;
  const [module = "", name = ""] = builtin.split(".");
  const drivers = (await own(MODULES, module)?.()) as Record<string, Driver> | undefined;
  const driver = own(drivers, name);
  if (driver) return driver(call).catch(explainPathError);
  throw new BehestError("validation_error", `There is no built-in called ${builtin}.`, {
    suggestion: `Correct \`builtin\` in ${call.capability.origin.file}, or use \`exec\` or \`http\`.`,
  });
};
