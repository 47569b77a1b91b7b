// Behaviour of the window as a whole: its theme, shortcuts and dropped files.
import { useEffect, useState } from "preact/hooks";

export function toggleTheme(): void {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

/** A key pressed outside a text field activates the visible control whose data-key names it. */
export function pressShortcut(event: KeyboardEvent): void {
  const target = event.composedPath()[0];
  const typing = target instanceof HTMLElement && (target.isContentEditable || target.matches("input, select"));
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const controls = document.querySelectorAll<HTMLElement>(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  const control = [...controls].find((element) => !element.closest("[inert]"));
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
}

/** Reports files dropped anywhere on the window, and returns whether some are held over it. */
export function useDrop(onDrop: (files: File[]) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event);
      };
      addEventListener(type, listener, controller);
    };
    on("dragover", () => setOver(true));
    on("dragleave", (event) => setOver(event.relatedTarget !== null));
    on("drop", (event) => {
      setOver(false);
      onDrop([...(event.dataTransfer?.files ?? [])]);
    });
    return () => controller.abort();
  }, [onDrop]);
  return over;
}
