import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, messageOf, type AnswerOf, type Control, type RequestOf } from "./api";
import type { Routes } from "./wire";

interface State<T> {
  status: "idle" | "running" | "done" | "failed" | "cancelled";
  /** The last success, which stays while later work runs or fails. */
  value?: T;
  error?: string;
  progress?: number;
}

export interface Task<T> extends State<T> {
  cancel: () => void;
  retry: () => void;
}

type Work<T> = (control: Control) => Promise<T>;

/** Follows one piece of work at a time: starting another, or unmounting, stops it. */
export function useTask<T = void>(): [Task<T>, (work: Work<T>) => void] {
  const [state, setState] = useState<State<T>>({ status: "idle" });
  const latest = useRef<{ controller: AbortController; work: Work<T> } | null>(null);

  const start = useCallback((work: Work<T>) => {
    latest.current?.controller.abort();
    const controller = new AbortController();
    latest.current = { controller, work };
    const update = (next: State<T>) => {
      if (!controller.signal.aborted) setState(({ value }) => ({ value, ...next }));
    };
    update({ status: "running" });
    work({ signal: controller.signal, progress: (progress) => update({ status: "running", progress }) }).then(
      (value) => update({ status: "done", value }),
      (error: unknown) => update({ status: "failed", error: messageOf(error) }),
    );
  }, []);
  useEffect(() => () => latest.current?.controller.abort(), []);

  const task = useMemo(
    () => ({
      ...state,
      cancel: () => {
        latest.current?.controller.abort();
        setState((old) => (old.status === "running" ? { status: "cancelled", value: old.value } : old));
      },
      retry: () => {
        if (latest.current) start(latest.current.work);
      },
    }),
    [state, start],
  );
  return [task, start];
}

/** An answer with the request that it is for, which may be older than the one now running. */
export type Answered<R extends keyof Routes> = AnswerOf<R> & { request: RequestOf<R> };

/** Calls the server whenever the content of the request changes. */
export function useCall<R extends keyof Routes>(route: R, request: RequestOf<R>): Task<Answered<R>> {
  const [task, start] = useTask<Answered<R>>();
  const text = JSON.stringify(request);
  useLayoutEffect(() => {
    const request = JSON.parse(text) as RequestOf<R>;
    start(async (control) => ({ ...(await call(route, request, control)), request }));
  }, [route, text, start]);
  return task;
}
