import { BehestError } from "../../errors.ts";
import { own } from "../../expression/value.ts";
import { CallFailure, type Driver } from "../driver.ts";

/** `builtin: fs.read` is the export `read` of the module `fs`, which loads when it is first called. */
const MODULES: Record<string, () => Promise<object>> = {
  fs: () => import("./fs/index.ts"),
  text: () => import("./text.ts"),
  data: () => import("./data/index.ts"),
  http: () => import("./http.ts"),
  sys: () => import("./sys.ts"),
  llm: () => import("./llm.ts"),
  markup: () => import("./markup.ts"),
  web: () => import("./web.ts"),
  notes: () => import("./notes.ts"),
  skills: () => import("./skills.ts"),
};

/** The system's commonest errors, as what is wrong with the path and what to do. */
const PATH_ERRORS: Record<string, [problem: string, suggestion: string]> = {
  ENOENT: ["does not exist", "Check the path; it is taken from the plan's working folder."],
  ENOTDIR: ["is not a folder, or is not in one", "Check the path."],
  EISDIR: ["is a folder", "Name a file."],
  EEXIST: ["already exists", "Choose another name."],
  ENOTEMPTY: ["is a folder that is not empty", "Set `recursive` to delete it with all that it holds."],
  EACCES: ["is not open to this user", "Check its permissions."],
};

function explain(error: NodeJS.ErrnoException): never {
  const [problem, suggestion] = own(PATH_ERRORS, error.code ?? "") ?? [];
  throw problem && error.path ? new CallFailure(`${error.path} ${problem}.`, { suggestion, cause: error }) : error;
}

export const callBuiltin: Driver = async (call) => {
  const { builtin = "" } = call.capability;
  const [module = "", name = ""] = builtin.split(".");
  const drivers = (await own(MODULES, module)?.()) as Record<string, Driver> | undefined;
  const driver = own(drivers, name);
  if (driver) return driver(call).catch(explain);
  throw new BehestError("validation_error", `There is no built-in called ${builtin}.`, {
    suggestion: `Correct \`builtin\` in ${call.capability.origin.file}, or use \`exec\` or \`http\`.`,
  });
};
