import type { IncomingMessage } from "node:http";
import { BehestError, messageOf } from "../core/errors.ts";
import { type Fields, isFields, parseJson } from "../core/value.ts";
import { Refusal } from "./refusal.ts";

export const BODY_BYTES = 8 * 2 ** 20;

const tooLarge = () =>
  new Refusal(413, "invalid_argument", `A request's body has at most ${BODY_BYTES / 2 ** 20} MB.`, {
    suggestion: "Put large data in a file, and give its path.",
  });

/** Reads Node's own stream, which costs far less than the web stream that would be made of it. */
export async function readBodyText(incoming: IncomingMessage): Promise<string> {
  if (Number(incoming.headers["content-length"]) > BODY_BYTES) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks)).trim();
}

/** A JSON object, whatever the content type says: `curl -d` calls everything a form. No body is an empty object. */
export async function readBody(incoming: IncomingMessage, { forms = false } = {}): Promise<Fields> {
  const text = await readBodyText(incoming);
  if (!text) return {};
  const isForm =
    incoming.headers["content-type"]?.startsWith("application/x-www-form-urlencoded") && !/^[{[]/.test(text);
  if (forms && isForm) return Object.fromEntries(new URLSearchParams(text));
  try {
    const body = parseJson(text);
    if (isFields(body)) return body;
    throw new Error("it is another kind of value");
  } catch (error) {
    throw new BehestError("invalid_argument", `The body is not a JSON object: ${messageOf(error)}`, {
      suggestion: 'Send one such as { "inputs": {} }.',
    });
  }
}
