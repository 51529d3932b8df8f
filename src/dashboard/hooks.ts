import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { type BehestError, toBehestError } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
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
  /** What it holds is the answer to an earlier path. */
  stale?: boolean;
  reload?(): void;
}

/** What the API gives at a path. It tries until the server answers, and with `live` keeps asking while in view. */
export function useData<T>(path: string, { live = false } = {}): Required<Pick<Loading<T>, "reload">> & Loading<T> {
  const [state, setState] = useState<Loading<T> & { path?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const control = new AbortController();
    let timer: number | undefined;
    let seen: string | undefined;
    async function load(): Promise<void> {
      let again = live;
      try {
        if (seen === undefined || !document.hidden) {
          const data = await request<T>(path, { signal: control.signal });
          const text = live ? toJson(data) : "";
          if (text !== seen && !control.signal.aborted) setState({ data, path });
          seen = text;
        }
      } catch (thrown) {
        const error = toBehestError(thrown);
        again ||= error instanceof Unreachable;
        if (!(error instanceof Unreachable)) seen = undefined;
        if (seen === undefined && !control.signal.aborted) setState({ error, path });
      }
      if (again && !control.signal.aborted) timer = window.setTimeout(load, POLL_MS);
    }
    load();
    return () => {
      control.abort();
      clearTimeout(timer);
    };
  }, [path, live, round]);
  return { ...state, stale: state.path !== path, reload: () => setRound((count) => count + 1) };
}

/** Something that the user sets going: one at a time, with its error kept for showing. */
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

/** The time, moving on while `ticking`. */
export function useNow(ticking: boolean): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 500);
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}
