import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { type BehestError, toBehestError } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
import type { Capability } from "../plan/capability.ts";
import { request, Unreachable } from "./client.ts";

export const POLL_MS = 2500;

export interface Me {
  name: string;
  role: "viewer" | "agent" | "owner";
  version: string;
  cwd: string;
  model: string | null;
}

export const Identity = createContext<Me | undefined>(undefined);

export function useMe() {
  const me = useContext(Identity) as Me;
  return { ...me, mayRun: me.role !== "viewer", isOwner: me.role === "owner" };
}

export interface Loading<T> {
  data?: T;
  error?: BehestError;
  /** The data belongs to the previous path, and the new one is still loading. */
  stale?: boolean;
  reload?(): void;
}

/** Loads data from an API path, retrying until the server answers. With `live`, it polls while the tab is visible. */
export function useData<T>(path: string, { live = false } = {}): Required<Pick<Loading<T>, "reload">> & Loading<T> {
  const [state, setState] = useState<Loading<T> & { path?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    let timer: number | undefined;
    let shownJson: string | undefined;
    async function load(): Promise<void> {
      let loadsAgain = live;
      try {
        if (shownJson === undefined || !document.hidden) {
          const data = await request<T>(path, { signal: controller.signal });
          const text = live ? toJson(data) : "";
          if (text !== shownJson && !controller.signal.aborted) setState({ data, path });
          shownJson = text;
        }
      } catch (thrown) {
        const error = toBehestError(thrown);
        loadsAgain ||= error instanceof Unreachable;
        if (!(error instanceof Unreachable)) shownJson = undefined;
        if (shownJson === undefined && !controller.signal.aborted) setState({ error, path });
      }
      if (loadsAgain && !controller.signal.aborted) timer = window.setTimeout(load, POLL_MS);
    }
    load();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [path, live, round]);
  return { ...state, stale: state.path !== path, reload: () => setRound((count) => count + 1) };
}

/**
 * Tracks work that the user starts. It ignores a second start while busy, and keeps the error so that it can be shown.
 */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: BehestError }>({ busy: false });
  const working = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (working.current) return;
    working.current = true;
    setState({ busy: true });
    const error = await work().then(() => undefined, toBehestError);
    working.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}

export type AsyncAction = ReturnType<typeof useAction>;

/** Some capabilities by id, once they have loaded. One that is hidden, switched off or gone is left out. */
export function useCapabilities(uses: string[]): ReadonlyMap<string, Capability> | undefined {
  const [capabilities, setCapabilities] = useState<Map<string, Capability>>();
  const ids = [...new Set(uses)];
  useEffect(() => {
    const requests = ids.map((id) => request<Capability>(`commands/${encodeURIComponent(id)}`));
    Promise.allSettled(requests).then((answers) => {
      const found = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
      setCapabilities(new Map(found.map((capability) => [capability.id, capability])));
    });
  }, [ids.join()]);
  return capabilities;
}

/** Gives the current time, and renders the component again twice a second while `ticking`. */
export function useNow(ticking: boolean): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 500);
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}
