import type { Value } from "../core/value.ts";

/** A file of several documents, as Kubernetes has them, is their list. */
export async function parseYaml(text: string, name: string): Promise<Value> {
  const { parseDocument } = await import("../home/documents.ts");
  const documents = /\n---/.test(text) ? (await import("yaml")).parseAllDocuments(text) : [];
  if (documents.length < 2) return parseDocument(text, name);
  const values = documents
    .map(({ range: [start, , end] }, index) => parseDocument(text.slice(start, end), `document ${index + 1}`))
    .filter((value) => value !== null);
  return values.length > 1 ? values : (values[0] ?? null);
}
