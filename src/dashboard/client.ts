import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { parseJson, toJson } from "../core/value.ts";
import { store } from "./store.ts";

const TOKEN = "behest.token";

export const token = store(sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN));
export const connected = store(true);
/** Whether the server has refused the token that this tab was signed in with. */
export const wasSignedOut = store(false);

/**
 * Stores the token. A sign-in session expires, so all tabs may share it. A pasted token may never expire, so it is
 * kept only for its tab.
 */
export function keepToken(text: string, storage: Storage): void {
  sessionStorage.removeItem(TOKEN);
  storage.setItem(TOKEN, text);
  wasSignedOut.set(false);
  token.set(text);
}

export function forgetToken(): void {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(TOKEN) === token.get()) storage.removeItem(TOKEN);
  }
  token.set(null);
}

export class Unreachable extends BehestError {
  constructor() {
    super("integration_error", "The server cannot be reached.");
    connected.set(false);
  }
}

interface RequestOptions {
  method?: string;
  body?: object;
  signal?: AbortSignal;
  bearer?: string | null;
}

/**
 * Sends an API request, and throws if the server answers with an error. The URL is relative, so that it works behind a
 * proxy.
 */
export async function send(path: string, { method, body, signal, bearer = token.get() }: RequestOptions = {}) {
  const headers = new Headers(body && { "Content-Type": "application/json" });
  if (bearer) headers.set("Authorization", `Bearer ${bearer}`);
  const response = await fetch(`../api/${path}`, { method, headers, signal, body: body && toJson(body) }).catch(() => {
    throw signal?.aborted ? signal.reason : new Unreachable();
  });
  // behest's own errors are JSON, so any other comes from a proxy that could not reach it.
  if (!response.ok && !response.headers.get("Content-Type")?.includes("json")) throw new Unreachable();
  connected.set(true);
  if (response.ok) return response;
  if (response.status === 401 && bearer && bearer === token.get()) {
    wasSignedOut.set(true);
    forgetToken();
  }
  const { error, data } = parseJson<{ error: ErrorInfo; data: unknown }>(await response.text());
  throw new BehestError(error.type, error.message, { ...error, data });
}

export async function request<T>(path: string, options?: RequestOptions): Promise<T> {
  const response = await send(path, options);
  const text = await response.text().catch(() => {
    throw options?.signal?.aborted ? options.signal.reason : new Unreachable();
  });
  return parseJson<{ data: T }>(text).data;
}

export const post = <T>(path: string, body: object = {}): Promise<T> => request<T>(path, { method: "POST", body });

/** Streams a response's text as it arrives. Leaving the loop ends the download. */
export async function* pieces(path: string, signal: AbortSignal): AsyncGenerator<string> {
  const { body } = await send(path, { signal });
  const reader = (body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.cancel().catch(() => {});
  }
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
