import { BehestError } from "../../errors.ts";
import { own } from "../../expression/value.ts";
import type { Driver } from "../driver.ts";

/** `builtin: fs.read` is the export `read` of the module `fs`, which loads when it is first called. */
const MODULES: Record<string, () => Promise<object>> = {
  web: () => import("./web.ts"),
  notes: () => import("./notes.ts"),
  skills: () => import("./skills.ts"),
};

export const callBuiltin: Driver = async (call) => {
  const { builtin = "" } = call.capability;
  const [module = "", name = ""] = builtin.split(".");
  const drivers = (await own(MODULES, module)?.()) as Record<string, Driver> | undefined;
  const driver = own(drivers, name);
  if (driver) return driver(call);
  throw new BehestError("validation_error", `There is no built-in called ${builtin}.`, {
    suggestion: `Correct \`builtin\` in ${call.capability.origin.file}, or use \`exec\` or \`http\`.`,
  });
};
