import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Task } from "../task";
import { IconButton } from "./Icon";

/** Shows a task's progress, error or cancellation, and nothing once it has succeeded. */
export function Status({ task, doing }: { task: Task<unknown>; doing: string }) {
  switch (task.status) {
    case "running":
      return (
        <div class="working" role="status">
          <span>{doing}…</span>
          {task.progress === undefined ? <progress key="unknown" /> : <progress value={task.progress} />}
          <button onClick={task.cancel}>Cancel</button>
        </div>
      );
    case "failed":
      return <Failure message={task.error ?? ""} retry={task.retry} />;
    case "cancelled":
      return (
        <div class="banner" role="status">
          <p>Cancelled.</p>
          <button onClick={task.retry}>Try again</button>
        </div>
      );
    default:
      return null;
  }
}

export function Failure({ message, retry }: { message: string; retry: () => void }) {
  return (
    <div class="banner failure" role="alert">
      <pre>{message}</pre>
      <button onClick={retry}>Try again</button>
    </div>
  );
}

export function Notes({ notes, tone = "note" }: { notes: string[]; tone?: "note" | "failure" }) {
  if (notes.length === 0) return null;
  return (
    <ul class={`notes ${tone}`}>
      {notes.map((note) => (
        <li key={note}>{note}</li>
      ))}
    </ul>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1200);
  };
  return <IconButton icon={copied ? "check" : "copy"} label={label} onClick={() => void copy()} />;
}

export function Command({ text }: { text: string }) {
  return (
    <div class="command">
      <code>{text}</code>
      <CopyButton text={text} label="Copy the command" />
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
