import { BehestError } from "../../core/errors.ts";
import { type Fields, isFields, type Value } from "../../core/value.ts";
import { atPointer } from "../source.ts";

/** Real documents break their own rules, so every part is read as what it should be, or else as empty. */
export const fieldsOf = (value: Value | undefined): Fields => (isFields(value) ? value : {});
export const listOf = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : []);
export const textOf = (value: Value | undefined): string => (typeof value === "string" ? value : "");
export const isTrue = (value: Value | undefined): boolean => value === true || value === "true";

/** The first paragraph as one line of plain text. */
export function brief(markdown: Value | undefined, limit: number): string {
  const paragraphs = textOf(markdown)
    .slice(0, 4000)
    .trim()
    .split(/\n\s*\n/);
  const first = paragraphs.find((paragraph) => !paragraph.startsWith(">")) ?? "";
  const line = first
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/<\/?(?:br|p|a|b|i|code)\b[^<>]*>/g, " ")
    .replace(/\s+/g, " ")
    .trim();
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}

export const unsupported = (reason: string): BehestError => new BehestError("validation_error", reason);

const MAX_HOPS = 50;

/** An OpenAPI 3 or Swagger 2 document, with any others that it refers to. */
export class Spec {
  readonly root: Fields;
  /** The URL that it was read from; `file:` for a file. */
  readonly url: URL;
  /** The other documents, by URL. Their references have been made absolute. */
  readonly others = new Map<string, Value>();

  constructor(root: Fields, url: URL) {
    this.root = root;
    this.url = url;
  }

  get isSwagger(): boolean {
    return this.root.swagger !== undefined;
  }

  /** What one `$ref` points at, if it is there. */
  target(reference: string): Value | undefined {
    const [file = "", pointer = ""] = reference.split("#");
    return atPointer(file === "" || file === this.url.href ? this.root : this.others.get(file), pointer);
  }

  /** An object, or the one that it refers to. */
  resolve(value: Value | undefined): Fields {
    let found = fieldsOf(value);
    for (let hops = 0; typeof found.$ref === "string"; hops++) {
      const target = hops < MAX_HOPS ? this.target(found.$ref) : undefined;
      if (!isFields(target)) {
        const isExternal = !found.$ref.startsWith("#") && this.others.size === 0;
        throw unsupported(
          `${found.$ref} ${isExternal ? "is in another document; add --external-refs to read it" : "is missing"}`,
        );
      }
      found = target;
    }
    return found;
  }
}

/** An operation in OpenAPI 3's terms, with what it inherits from its path and its document. */
export interface OpenApiOperation {
  parameters: Fields[];
  requestBody: Fields;
  /** Only the responses that mean success. */
  responses: Fields[];
  servers: Value[];
}
