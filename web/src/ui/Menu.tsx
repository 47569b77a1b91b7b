import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { px } from "../format";
import { Icon, type IconName } from "./Icon";

interface Props {
  icon: IconName;
  label: string;
  disabled?: boolean;
  children: (close: () => void) => ComponentChildren;
}

/** A button with a popover, for which the browser handles Escape, outside clicks and focus. */
export function Menu({ icon, label, disabled, children }: Props) {
  const [id] = useState(() => crypto.randomUUID());
  const [place, setPlace] = useState<{ top: string; "--right": string } | null>(null);
  const popover = useRef<HTMLDivElement>(null);
  const anchor = (button: HTMLElement) => {
    const box = button.getBoundingClientRect();
    setPlace({ top: px(box.bottom + 6), "--right": px(innerWidth - box.right) });
  };
  return (
    <>
      <button popovertarget={id} disabled={disabled} onClick={(event) => anchor(event.currentTarget)}>
        <Icon name={icon} />
        {label}
      </button>
      <div id={id} ref={popover} popover="auto" class="menu" style={place ?? undefined}>
        {place && children(() => popover.current?.hidePopover())}
      </div>
    </>
  );
}
