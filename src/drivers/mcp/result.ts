import { Readable } from "node:stream";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { CallFailure } from "../../core/call-failure.ts";
import { type Fields, parseJson, toJson, type Value } from "../../core/value.ts";
import type { Call } from "../driver.ts";
import type { Session } from "../session.ts";

/** A tool's result as a step's output: its structured content, or else its text, with any files beside that. */
export async function toOutput(tool: string, result: CallToolResult, call: Call): Promise<Value> {
  const parts = result.content ?? [];
  const texts = parts.flatMap((part) => textOf(part) ?? []);
  const files = parts.filter((part) => textOf(part) === undefined);
  const text = texts.join("\n");
  const structured = result.structuredContent as Value | undefined;
  if (result.isError) {
    const reason = text || (structured ? toJson(structured) : "the server gave no reason");
    throw new CallFailure(`${tool} failed: ${reason}`, {
      suggestion: `The message is the server's own. Check the arguments against \`behest inspect ${call.capability.id}\`.`,
    });
  }
  if (structured !== undefined) {
    if (files.length > 0) {
      const kinds = [...new Set(files.map(({ type }) => type))].join(", ");
      call.log("notice", `${tool} sent content beside its structured result, which was left out: ${kinds}.`);
    }
    // Over HTTP the SDK has rounded big integers. Where the text is the same value, it still has their digits.
    const written = jsonIn(text);
    const isSame = written !== undefined && toJson(JSON.parse(text)) === toJson(structured);
    return isSame ? written : structured;
  }
  if (files.length > 0) return { text, files: await Promise.all(files.map((part) => toFile(part, call.session))) };
  return fromTexts(texts, call.capability.output?.type === "array");
}

/**
 * Python's SDK sends a list as one text block for each item, and so no block for an empty list. A list of one item looks
 * just like that item, so it is a list only if the manifest declares that the output is one.
 */
function fromTexts(texts: string[], isDeclaredList: boolean): Value {
  const whole = jsonIn(texts.join("\n"));
  if (whole !== undefined && (Array.isArray(whole) || !isDeclaredList)) return whole;
  const items = texts.map((text) => jsonIn(text) ?? text);
  const areAllJson = items.every((item) => typeof item !== "string");
  return isDeclaredList || areAllJson ? items : texts.join("\n");
}

function textOf(part: ContentBlock): string | undefined {
  if (part.type === "text") return part.text;
  return part.type === "resource" && "text" in part.resource ? part.resource.text : undefined;
}

/** Only an object or a list counts: a text such as `007` or `true` stays text. */
function jsonIn(text: string): Value | undefined {
  try {
    return /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}

async function toFile(part: ContentBlock, { blobs }: Session): Promise<Fields> {
  const file: { uri?: string; mimeType?: string; data?: string; blob?: string; type?: string } =
    part.type === "resource" ? part.resource : part;
  const base64 = file.data ?? file.blob;
  const data = base64 ? await blobs.collect(Readable.from(Buffer.from(base64, "base64")), "binary") : null;
  return { uri: file.uri ?? null, mime_type: file.mimeType ?? null, data };
}
