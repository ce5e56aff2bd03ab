// The admin's requests. The token lives for one tab, and goes only in a header.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";

const TOKEN = "freshdex-admin-token";

/** Gets "change" when the owner signs in or out, or the server stops taking the token. */
export const session = new EventTarget();

export const isSignedIn = (): boolean => sessionStorage.getItem(TOKEN) !== null;

export function setToken(token: string | null): void {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
  session.dispatchEvent(new Event("change"));
}

export const siteUrl = (site: string, rest = ""): string => `/${encodeURIComponent(site)}${rest}`;

interface Options {
  method?: string;
  body?: unknown;
  token?: string;
  signal?: AbortSignal;
}

export async function request(path: string, { method, body, token, signal }: Options = {}): Promise<Response> {
  const response = await fetch(`api/admin/sites${path}`, {
    method: method ?? (body === undefined ? "GET" : "POST"),
    headers: { authorization: `Bearer ${token ?? sessionStorage.getItem(TOKEN)}` },
    body: JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Check that Freshdex is running.");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (token === undefined) setToken(null);
    throw new Error("That is not the admin token.");
  }
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The server answered ${response.status}.`);
}

export async function call<Reply>(path: string, options?: Options): Promise<Reply> {
  return (await request(path, options)).json();
}

export interface Loaded<Data> {
  data?: Data;
  error?: string;
  reload(): void;
}

/** Reads a path, again whenever `version` changes, and with `everyMs` for as long as it is shown. */
export function useData<Data>(path: string, version?: unknown, everyMs?: (data?: Data) => number): Loaded<Data> {
  const [state, setState] = useState<{ path: string; data?: Data; error?: string }>();
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const leaving = new AbortController();
    let timer: number | undefined;
    async function load(): Promise<void> {
      const answer: { data?: Data; error?: string } = await call<Data>(path, { signal: leaving.signal }).then(
        (data) => ({ data }),
        ({ message }) => ({ error: message }),
      );
      if (leaving.signal.aborted) return;
      // What was read stays in view beside the error.
      setState((old) => ({ path, data: old?.path === path ? old.data : undefined, ...answer }));
      if (everyMs) timer = setTimeout(load, everyMs(answer.data));
    }
    void load();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [path, version, turn]);
  return { ...(state?.path === path && state), reload: useCallback(() => setTurn((count) => count + 1), []) };
}

export interface Action {
  busy: boolean;
  error?: string;
  done?: string;
  /** `work` may give a sentence that says what came of it. */
  run(work: () => Promise<unknown>): Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const running = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      const done = await work();
      setState({ busy: false, done: typeof done === "string" ? done : undefined });
    } catch (error) {
      setState({ busy: false, error: (error as Error).message });
    }
    running.current = false;
  }
  return { ...state, run };
}
