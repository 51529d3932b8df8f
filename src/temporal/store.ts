import { createHash } from "node:crypto";
import { createWriteStream, existsSync, openAsBlob } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { DataConverter } from "@temporalio/client";
import { AwsV4Signer } from "aws4fetch";
import { BehestError, messageOf } from "../core/errors.ts";
import { fetchFor } from "../drivers/http/fetch.ts";
import { blobNames } from "../engine/audit.ts";
import { withDraft } from "../home/atomic-write.ts";
import type { Home } from "../home/home.ts";
import { expandPath } from "../home/paths.ts";
import { needsStore } from "./contract.ts";

/** Larger payloads go by reference, which also keeps histories small. */
const INLINE_BYTES = 128 * 1024;
const REFERENCE = "behest-reference";
/** S3 asks its clients to try again after a 5xx or 429. These are the pauses between the tries. */
const RETRY_PAUSES_MS = [50, 100, 200, 400];

type ByteStream = AsyncIterable<Uint8Array>;

interface StoreBackend {
  put(name: string, content: Blob): Promise<void>;
  get(name: string): Promise<ByteStream>;
}

const writeWhole = (file: string, content: ByteStream): Promise<void> =>
  withDraft(file, async (draft) => {
    await pipeline(content, createWriteStream(draft.path, { flush: true }));
    draft.commit();
  });

const folder = (path: string): StoreBackend => ({
  put: (name, content) => writeWhole(join(path, name), content.stream()),
  get: async (name) => (await openAsBlob(join(path, name))).stream(),
});

function bucket(home: Home, location: string): StoreBackend {
  const [accessKeyId, secretAccessKey] = [home.variable("AWS_ACCESS_KEY_ID"), home.variable("AWS_SECRET_ACCESS_KEY")];
  if (!accessKeyId || !secretAccessKey) {
    throw new BehestError("config_error", `There is no key for the store ${location}.`, {
      suggestion: `Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in ${home.file(".env")}, or export them.`,
    });
  }
  const region = home.variable("AWS_REGION") ?? home.variable("AWS_DEFAULT_REGION") ?? "us-east-1";
  const endpoint =
    home.variable("AWS_ENDPOINT_URL_S3") ?? home.variable("AWS_ENDPOINT_URL") ?? `https://s3.${region}.amazonaws.com`;
  const sessionToken = home.variable("AWS_SESSION_TOKEN");
  const account = { accessKeyId, secretAccessKey, sessionToken, region, service: "s3" };
  const path = location.slice("s3://".length).split("/").filter(Boolean).map(encodeURIComponent).join("/");
  async function request(method: string, name: string, body?: Blob, tries = 0): Promise<Response> {
    const address = `${endpoint.replace(/\/+$/, "")}/${path}/${name}`;
    const { url, headers } = await new AwsV4Signer({ ...account, method, url: address }).sign();
    const response = await fetchFor(home)(url, { method, headers, body });
    if (response.ok) return response;
    const code = /<Code>(\w+)/.exec(await response.text())?.[1] ?? "";
    const pause = response.status >= 500 || response.status === 429 ? RETRY_PAUSES_MS[tries] : undefined;
    if (pause === undefined) throw new Error(`HTTP ${response.status} ${code}`.trim());
    await sleep(pause);
    return request(method, name, body, tries + 1);
  }
  return {
    put: async (name, content) => void (await (await request("PUT", name, content)).arrayBuffer()),
    get: async (name) => (await request("GET", name)).body as ByteStream,
  };
}

async function* verified(name: string, content: ByteStream): ByteStream {
  const hash = createHash("sha256");
  for await (const chunk of content) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest("hex") !== name) throw new Error(`${name} is damaged`);
}

/** The shared folder or bucket for what is too large for Temporal. Its files are masked, and named by their SHA-256. */
export class Store {
  readonly #home: Home;
  readonly #location: string | undefined;
  readonly #place: StoreBackend | undefined;

  constructor(home: Home) {
    const location = home.config.temporal?.store;
    this.#home = home;
    this.#location = location;
    if (location)
      this.#place = location.startsWith("s3://") ? bucket(home, location) : folder(expandPath(location, home.path));
  }

  get isSet(): boolean {
    return this.#place !== undefined;
  }

  /** Copies the blobs that some JSON names from this home to the store. */
  async share(json: string): Promise<void> {
    for (const name of blobNames(this.#home, [json])) {
      const file = this.#home.file("blobs", name);
      if (existsSync(file)) await this.#use("write to", async (place) => place.put(name, await openAsBlob(file)));
    }
  }

  /** Copies the blobs that some JSON names from the store to this home. */
  async fetch(json: string): Promise<void> {
    for (const name of blobNames(this.#home, [json])) {
      const file = this.#home.file("blobs", name);
      if (!existsSync(file))
        await this.#use("read", async (place) => writeWhole(file, verified(name, await place.get(name))));
    }
  }

  /** Puts a reference in the place of each large payload. */
  readonly codec: NonNullable<DataConverter["payloadCodecs"]>[number] = {
    encode: (payloads) =>
      Promise.all(
        payloads.map(async (payload) => {
          const { metadata, data } = payload;
          if (!this.isSet || !data || data.length <= INLINE_BYTES) return payload;
          const name = createHash("sha256").update(data).digest("hex");
          await this.#use("write to", (place) => place.put(name, new Blob([data as BlobPart])));
          return { metadata: { ...metadata, [REFERENCE]: Buffer.from(name) }, data: Buffer.from(`"${name}"`) };
        }),
      ),
    decode: (payloads) =>
      Promise.all(
        payloads.map(async (payload) => {
          const name = /^[0-9a-f]{64}$/.exec(new TextDecoder().decode(payload.metadata?.[REFERENCE]))?.[0];
          if (!name) return payload;
          const chunks: Uint8Array[] = [];
          await this.#use("read", async (place) => {
            for await (const chunk of verified(name, await place.get(name))) chunks.push(chunk);
          });
          return { metadata: payload.metadata, data: Buffer.concat(chunks) };
        }),
      ),
  };

  async #use(verb: string, work: (place: StoreBackend) => Promise<void>): Promise<void> {
    if (!this.#place) throw needsStore("A large or binary value");
    try {
      await work(this.#place);
    } catch (error) {
      const reason = messageOf(error).replace(/\.$/, "");
      throw new BehestError("config_error", `Cannot ${verb} the store ${this.#location}: ${reason}.`, {
        cause: error,
        suggestion:
          (error as BehestError).suggestion ??
          "Check that `temporal.store` names the same place for the client and each worker.",
      });
    }
  }
}
