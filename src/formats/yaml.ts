import type { Value } from "../core/value.ts";

/** YAML data, with the parser loaded only when it is needed. A file of several documents is their list. */
export const parseYaml = async (text: string, name: string): Promise<Value> =>
  (await import("../home/yaml.ts")).parseYamlData(text, name);
