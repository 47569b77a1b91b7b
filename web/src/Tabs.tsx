import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./ui/Icon";

const titles = { rows: "Rows", columns: "Columns", layout: "Layout", workbench: "Workbench", converter: "Converter" };

export type Tab = keyof typeof titles;
const tabs = Object.keys(titles) as Tab[];

/** The tab that the address names, so that a reload keeps it. */
export const tabInAddress = (): Tab => tabs.find((tab) => location.hash === `#${tab}`) ?? "rows";

export function Tabs({ current, onChoose }: { current: Tab; onChoose: (tab: Tab) => void }) {
  const choose = (tab: Tab) => {
    history.replaceState(null, "", `#${tab}`);
    onChoose(tab);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && tabs.at((tabs.indexOf(current) + step) % tabs.length);
    if (!next) return;
    choose(next);
    document.getElementById(`tab-${next}`)?.focus();
  };
  return (
    <nav role="tablist" onKeyDown={onKeyDown}>
      {tabs.map((tab, i) => (
        <button
          key={tab}
          id={`tab-${tab}`}
          role="tab"
          aria-selected={tab === current}
          tabIndex={tab === current ? 0 : -1}
          data-key={i + 1}
          title={`Key ${i + 1}`}
          onClick={() => choose(tab)}
        >
          <Icon name={tab} />
          {titles[tab]}
        </button>
      ))}
    </nav>
  );
}

/** A tab's content. It is made when first shown, and then keeps its state while hidden. */
export function Panel({ tab, current, children }: { tab: Tab; current: Tab; children: ComponentChildren }) {
  const [seen, setSeen] = useState(false);
  if (tab === current && !seen) setSeen(true);
  if (tab !== current && !seen) return null;
  return (
    <section class="panel" role="tabpanel" aria-labelledby={`tab-${tab}`} inert={tab !== current}>
      {children}
    </section>
  );
}
