import { Client, Connection, type DataConverter } from "@temporalio/client";
import { loadClientConnectConfig } from "@temporalio/envconfig";
import { BehestError, messageOf } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import { Store } from "./store.ts";

const CONNECT_MS = 3000;

/** Where Temporal is and how to reach it: from its own profile file and `TEMPORAL_*` variables, which `.env` can set. */
export class Cluster {
  readonly options: ReturnType<typeof loadClientConnectConfig>["connectionOptions"] & { address: string };
  readonly namespace: string;
  readonly queue: string;
  readonly store: Store;

  constructor(home: Home) {
    const { connectionOptions, namespace = "default" } = settingsOf(home);
    this.options = { ...connectionOptions, address: connectionOptions.address ?? "localhost:7233" };
    this.namespace = namespace;
    this.queue = home.config.temporal?.task_queue ?? "behest";
    this.store = new Store(home);
  }

  get name(): string {
    return `${this.options.address}/${this.namespace}`;
  }

  get dataConverter(): DataConverter {
    return { payloadCodecs: [this.store.codec] };
  }

  /** Runs some work with a client of its own. Work that is `patient` begins whether or not the server is there. */
  async withClient<T>(work: (client: Client) => Promise<T>, { patient = false } = {}): Promise<T> {
    const { options } = this;
    // Patient work does its own retrying. The client's would go on after the connection is closed, and throw.
    const connection = await this.reach(async () =>
      patient
        ? Connection.lazy({ ...options, interceptors: [] })
        : Connection.connect({ ...options, connectTimeout: CONNECT_MS }),
    );
    try {
      return await work(new Client({ connection, namespace: this.namespace, dataConverter: this.dataConverter }));
    } finally {
      await connection.close();
    }
  }

  async reach<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (error) {
      if (error instanceof BehestError) throw error;
      const reason = messageOf((error as Error).cause ?? error).replace(/\.?$/, ".");
      throw new BehestError("config_error", `Cannot use Temporal at ${this.name}: ${reason}`, {
        cause: error,
        retryable: true,
        suggestion: "Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE. `temporal server start-dev` starts a local server.",
      });
    }
  }
}

function settingsOf({ dotenv, inherited }: Home) {
  try {
    return loadClientConnectConfig({ overrideEnvVars: { ...dotenv, ...inherited } as Record<string, string> });
  } catch (error) {
    throw new BehestError("config_error", `Cannot read Temporal's settings: ${messageOf(error)}`, {
      suggestion: "Check the TEMPORAL_* variables and temporal.toml.",
    });
  }
}

/** Where a job is, as its row holds it. */
export interface Remote {
  cluster: string;
  queue?: string;
  workflow: string;
  /** The first run whose history the log may not yet hold. It is absent until Temporal has accepted the job. */
  run?: string;
  /** Temporal forgot the job before the log had caught up. */
  forgotten?: true;
}
