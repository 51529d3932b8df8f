import * as z from "zod";
import { type Fields, isFields, mapValues, toJson, toText, type Value } from "../../../core/value.ts";
import { asTemplate, references } from "../../../expression/template.ts";
import type { CapabilityDefinition } from "../../../plan/capability.ts";
import type { Inputs } from "../../../plan/inputs.ts";
import type { StepDefinition } from "../../../plan/step.ts";
import { inputSource } from "../../source.ts";
import { unsupported, value } from "../format.ts";
import { toProcess, toRequest } from "./calls.ts";
import { lenient, PLACEHOLDER, soleExpression, textSource, valueSource } from "./templates.ts";
import type { UnicliScope } from "./translate.ts";

export const stagesShape = z.array(z.record(z.string(), value));

export interface Adapter {
  id: string;
  inputs: Inputs;
  base?: string;
  install?: string;
  /** The arguments of an `exec` that has no list of its own. */
  execArgs?: Value;
}

/** The data and variables that one stage passes to the next, each as the expression that reads it. */
interface Flow {
  data: string;
  /** The data is known to be a list. */
  isList: boolean;
  vars: string;
}

const STAGE_OPTIONS = new Set(["then", "else", "retry", "backoff"]);
const BROWSER_ACTIONS = /^(navigate|evaluate|wait|scroll|click|type|press|intercept|snapshot|tap|extract)$/;

/** Turns a pipeline into a plan's steps. Each call becomes a hidden capability, so that a manifest fixes its host or program. */
export class Pipeline {
  readonly steps: StepDefinition[] = [];
  readonly calls: Record<string, CapabilityDefinition> = {};
  flow: Flow = { data: "null", isList: false, vars: "({})" };
  /** The conditions of the branches that are being converted. */
  private readonly conditions: string[] = [];

  constructor(private readonly adapter: Adapter) {}

  add(stages: Value | undefined): void {
    const all = stagesShape.parse(stages ?? []);
    for (const [at, stage] of all.entries()) {
      const action = Object.keys(stage).find((key) => !STAGE_OPTIONS.has(key)) ?? "";
      const config = stage[action] ?? null;
      // Such a key, as `merge` or `fallback`, changes what the stage gives, so it cannot just be left out.
      const unknown = Object.keys(stage).find((key) => key !== action && !STAGE_OPTIONS.has(key) && stage[key]);
      if (unknown) unsupported(`behest has nothing like \`${unknown}\` on the step \`${action}\``);
      // A page's links are made absolute with the address that it came from.
      const select = { text: asTemplate("result"), url: asTemplate("response.url") };
      if (action !== "fetch_text" || !("html_to_md" in (all[at + 1] ?? {}))) this.convert(action, config, stage);
      else this.call(action, (scope) => ({ ...toRequest(config, scope, "text"), select }));
    }
  }

  private convert(action: string, config: Value, stage: Fields): void {
    const { data, isList, vars } = this.flow;
    const whole = this.scope({ item: data, index: "0" });
    const eachRow = this.scope({ item: "item", index: "index" });
    const rows = isList ? data : `[${data}].flat()`;
    const compute = (source: string, list = true): void =>
      this.setData(this.step(action, { value: asTemplate(source) }), list);
    const field = (name: string): Value => (isFields(config) ? config[name] : config) ?? null;
    const computeIfList = (source: string): void =>
      compute(isList ? source : `Array.isArray(${data}) ? ${source} : ${data}`, isList);
    switch (action) {
      case "fetch":
      case "fetch_text":
        this.call(
          action,
          (scope) => toRequest(config, scope, action === "fetch" ? "json" : "text"),
          action === "fetch" && data !== "null",
        );
        break;
      case "exec": {
        const usesExecArgs = soleExpression(toText(field("args")))?.trim() === "execArgs";
        const command = usesExecArgs ? { ...(config as Fields), args: this.adapter.execArgs ?? [] } : config;
        this.call(action, (scope) => toProcess(command, scope, this.adapter.install));
        break;
      }
      case "parse_rss":
        this.builtin(action, "markup.feed", {
          text: asTemplate(data),
          fields: isFields(config) ? (config.fields ?? null) : null,
        });
        break;
      case "html_to_md":
        this.builtin(action, "markup.markdown", {
          text: asTemplate(`${data}?.text ?? ${data}`),
          url: asTemplate(`${data}?.url`),
        });
        break;
      case "select":
        compute(
          `${data}${pathSource(toText(config), whole)} ?? fail("The reply has nothing at " + ${textSource(config, whole)} + ".")`,
          false,
        );
        break;
      case "map":
        if (Array.isArray(config)) compute(valueSource(config, whole));
        else compute(`${rows}.map((item, index) => ${valueSource(config, eachRow, textSource)})`);
        break;
      case "filter":
        computeIfList(`${rows}.filter((item, index) => ${condition(field("where"), eachRow)})`);
        break;
      case "limit":
        computeIfList(
          `${rows}.slice(0, ${typeof config === "number" ? config : `attempt(() => Number(${valueSource(config, whole)})) || 20`})`,
        );
        break;
      case "sort": {
        const [a, b] = (field("order") === "desc" ? ["b", "a"] : ["a", "b"]).map(
          (row) => `${row}?.[${textSource(field("by"), whole)}]`,
        );
        computeIfList(
          `${rows}.sort((a, b) => isNaN(${a}) || isNaN(${b}) ? String(${a}).localeCompare(String(${b})) : Number(${a}) - Number(${b}))`,
        );
        break;
      }
      case "set":
        this.flow = {
          ...this.flow,
          vars: this.step(action, { value: asTemplate(`{ ...${vars}, ...${valueSource(config, whole)} }`) }),
        };
        break;
      case "assert": {
        const { condition: test, message } = z
          .strictObject({ condition: value, message: z.string().default("An assertion failed.") })
          .parse(config);
        this.step(action, { value: asTemplate(`!!${condition(test, whole)} || fail(${textSource(message, whole)})`) });
        break;
      }
      case "if":
        this.branch(this.step(action, { value: asTemplate(`!!${condition(config, whole)}`) }), stage);
        break;
      default:
        unsupported(
          BROWSER_ACTIONS.test(action) ? `it drives a browser (${action})` : `behest has no step like \`${action}\``,
        );
    }
  }

  private scope(names: Record<string, string>): UnicliScope {
    const { inputs, base } = this.adapter;
    const { data, vars } = this.flow;
    return { inputs, names: { args: "inputs", data, vars, base: toJson(base ?? ""), now: "now()", ...names } };
  }

  /** Adds a step after the one before it, and gives the source of its output. */
  private step(action: string, step: Omit<StepDefinition, "id">): string {
    const id = `${action}_${this.steps.length + 1}`;
    const before = this.steps.at(-1);
    const when = this.conditions.length > 0 ? asTemplate(this.conditions.join(" && ")) : undefined;
    this.steps.push({ id, ...step, if: when, after: before && [before.id] });
    return `steps.${id}.output`;
  }

  private setData(data: string, isList: boolean): void {
    this.flow = { ...this.flow, data, isList };
  }

  private use(action: string, capability: CapabilityDefinition, step: Omit<StepDefinition, "id">): string {
    const name = `_${this.steps.length + 1}`;
    this.calls[name] = { ...capability, description: `The ${action} step of ${this.adapter.id}`, hidden: true };
    return this.step(action, { use: `${this.adapter.id}.${name}`, ...step });
  }

  private builtin(action: string, builtin: string, args: Fields): void {
    const inputs = mapValues(args, () => ({ optional: true }));
    this.setData(this.use(action, { effect: "read", inputs, builtin }, { with: args }), builtin === "markup.feed");
  }

  /** Given a list, `fetch` makes one request for each row. */
  private call(action: string, convert: (scope: UnicliScope) => CapabilityDefinition, perRow = false): void {
    const { data, isList, vars } = this.flow;
    const passed: Record<string, string> = { item: perRow ? "item" : data, index: perRow ? "index" : "0", data, vars };
    const capability = convert(this.scope(mapValues(passed, (_, name) => `inputs._${name}`)));
    const read = references([capability.http, capability.exec, capability.select] as Value[]).filter(
      ([root]) => root === "inputs",
    );
    const names = [...new Set(read.flatMap(([, name]) => name ?? Object.keys(this.adapter.inputs)))];
    const inputs = Object.fromEntries(names.map((name) => [name, this.adapter.inputs[name] ?? { optional: true }]));
    const args = mapValues(inputs, (_, name) =>
      asTemplate(this.adapter.inputs[name] ? inputSource(name) : (passed[name.slice(1)] as string)),
    );
    const for_each = perRow ? asTemplate(isList ? data : `[${data}].flat()`) : undefined;
    const limits = perRow ? { concurrency: 5 } : undefined;
    const output = this.use(action, { ...capability, inputs, limits }, { with: args, for_each });
    if (perRow && !isList)
      this.setData(
        this.step("result", { value: asTemplate(`Array.isArray(${data}) ? ${output} : ${output}[0]`) }),
        false,
      );
    else this.setData(output, perRow || capability.exec?.parse === "lines");
  }

  private branch(test: string, stage: Fields): void {
    const before = this.flow;
    const [yes, no] = (["then", "else"] as const).map((side) => {
      this.flow = before;
      this.conditions.push(side === "then" ? test : `!${test}`);
      this.add(stage[side]);
      this.conditions.pop();
      return this.flow;
    }) as [Flow, Flow];
    const either = (a: string, b: string): string =>
      a === b ? a : this.step("either", { value: asTemplate(`${test} ? ${a} : ${b}`) });
    this.flow = { data: either(yes.data, no.data), isList: yes.isList && no.isList, vars: either(yes.vars, no.vars) };
  }
}

const condition = (written: Value, scope: UnicliScope): string =>
  lenient(soleExpression(toText(written)) ?? toText(written), scope);

/** `chart.result[0]` or `${{ args.id }}.data`, as the source that follows it. */
function pathSource(path: string, scope: UnicliScope): string {
  const keys = path.match(new RegExp(`(?:${PLACEHOLDER.source}|[^.[\\]])+`, "gs")) ?? [];
  return keys.map((key) => `?.[${textSource(key, scope)}]`).join("");
}
