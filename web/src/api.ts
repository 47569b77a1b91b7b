import type { Routes, Source } from "./wire";

export type RequestOf<R extends keyof Routes> = Routes[R][0];
export type AnswerOf<R extends keyof Routes> = Routes[R][1];

/** How a caller stops a request and follows it. Progress runs from 0 to 1. */
export interface Control {
  signal: AbortSignal;
  progress?: (fraction: number) => void;
}

/** One line of an answer. Progress comes any number of times, then a result or an error. */
interface Message<T> {
  progress?: number;
  result?: T;
  error?: string;
}

const unreachable = "inlay is not answering. Run `inlay view` again and open the address that it prints.";

/** Calls the server. Addresses are relative, since the page's own path holds the token. */
export async function call<R extends keyof Routes>(
  route: R,
  request: RequestOf<R>,
  { signal, progress }: Control,
): Promise<AnswerOf<R>> {
  const response = await fetch(`api/${route}`, { method: "POST", body: JSON.stringify(request), signal }).catch(() => {
    throw new Error(unreachable);
  });
  if (!response.ok || !response.body) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    pending += piece.value;
    if (!piece.value.includes("\n")) continue;
    const lines = pending.split("\n");
    pending = lines.pop() ?? "";
    for (const line of lines) {
      const message = JSON.parse(line) as Message<AnswerOf<R>>;
      if (message.progress === undefined) return outcome(message);
      progress?.(message.progress);
    }
  }
  throw new Error(unreachable);
}

function outcome<T>(message: Message<T>): T {
  if (message.result === undefined) throw new Error(message.error);
  return message.result;
}

/** Streams a file to the server. Only XMLHttpRequest reports the progress of an upload. */
export function upload(file: File, { signal, progress }: Control): Promise<Source> {
  return new Promise<Message<Source>>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `api/upload?name=${encodeURIComponent(file.name)}`);
    request.upload.onprogress = (event) => progress?.(event.loaded / event.total);
    request.onload = () => {
      if (request.status === 200) resolve(JSON.parse(request.responseText) as Message<Source>);
      else reject(new Error(request.responseText));
    };
    request.onerror = request.onabort = () => {
      reject(new Error(`${file.name} could not be read. For a folder, run \`inlay view FOLDER\`.`));
    };
    signal.addEventListener("abort", () => {
      request.abort();
    });
    request.send(file);
  }).then(outcome);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
