import { Readable } from "node:stream";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { CallFailure } from "../../core/call-failure.ts";
import { type Fields, parseJson, toJson, type Value } from "../../core/value.ts";
import type { Session } from "../session.ts";

/** A tool's result as a step's output: its structured content, or else its text, with any files beside that. */
export async function toOutput(tool: string, result: CallToolResult, session: Session): Promise<Value> {
  const parts = result.content ?? [];
  const text = parts.flatMap((part) => textOf(part) ?? []).join("\n");
  const structured = result.structuredContent as Value | undefined;
  if (result.isError) {
    throw new CallFailure(
      `${tool} failed: ${text || (structured ? toJson(structured) : "the server gave no reason")}`,
      {
        suggestion: "The message is the server's own. Check the arguments against `behest inspect`.",
      },
    );
  }
  const written = jsonIn(text);
  if (structured !== undefined) {
    // Over HTTP the SDK has rounded big integers. Where the text is the same value, it still has their digits.
    const same = written !== undefined && toJson(JSON.parse(text)) === toJson(structured);
    return same ? written : structured;
  }
  const files = parts.filter((part) => textOf(part) === undefined);
  if (files.length === 0) return written ?? text;
  return { text, files: await Promise.all(files.map((part) => toFile(part, session))) };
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
