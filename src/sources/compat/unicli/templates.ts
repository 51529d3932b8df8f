import { isFields, toJson, type Value } from "../../../core/value.ts";
import { convertPlaceholders } from "../format.ts";
import { asText } from "./filters.ts";
import { translate, type UnicliScope } from "./translate.ts";

export const PLACEHOLDER = /\$\{\{(.*?)\}\}(?!\})/gs;

/** The expression that a text is, when it is nothing else. */
export function soleExpression(text: string): string | undefined {
  const [before, source, after, ...more] = text.trim().split(PLACEHOLDER);
  return before === "" && after === "" && more.length === 0 ? source : undefined;
}

export const translateTemplate = (text: string, scope: UnicliScope): string =>
  convertPlaceholders(text, PLACEHOLDER, (source) => translate(source, scope));

/** In Uni-CLI an expression that throws gives nothing, and adapters count on it for the fields that a row lacks. */
export function lenient(written: string, scope: UnicliScope): string {
  const source = translate(written, scope);
  return /^[\w.?]+$/.test(source) ? source : `attempt(() => ${source})`;
}

/** The source of an expression that gives a template's text. */
export function textSource(template: Value, scope: UnicliScope): string {
  if (typeof template !== "string")
    return typeof template === "object" && template ? valueSource(template, scope) : toJson(String(template ?? ""));
  const parts = template
    .split(PLACEHOLDER)
    .flatMap((part, at) => (at % 2 ? asText(lenient(part, scope)) : part ? toJson(part) : []));
  return parts.join(" + ") || '""';
}

/** The source of an expression that gives a template's value: one whole expression keeps its type. */
export function valueSource(template: Value, scope: UnicliScope, field = valueSource): string {
  if (Array.isArray(template)) return `[${template.map((item) => valueSource(item, scope, field)).join(", ")}]`;
  if (isFields(template)) {
    return `({ ${Object.entries(template)
      .map(([name, part]) => `${toJson(name)}: ${field(part, scope)}`)
      .join(", ")} })`;
  }
  if (typeof template !== "string") return toJson(template);
  const whole = soleExpression(template);
  return whole ? lenient(whole, scope) : textSource(template, scope);
}
