const paths = {
  rows: "M2.5 3.5h11v9h-11zM2.5 6.5h11M2.5 9.5h11M6 3.5v9",
  columns: "M3 13V8M6.3 13V3M9.7 13V6M13 13v-3",
  layout: "M2.5 3h6v4h-6zM10.5 3h3v4h-3zM2.5 9h3v4h-3zM7.5 9h6v4h-6z",
  workbench: "M3 4.5 6.5 8 3 11.5M8.5 12H13",
  converter: "M3 5.5h10L10.5 3M13 10.5H3L5.5 13",
  filter: "M2.5 3.5h11L9.3 8.5V13l-2.6-1.3V8.5z",
  options: "M2.5 5h11M2.5 11h11M6 3v4M10.5 9v4",
  note: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM8 7.5v3.3M8 5.3v.1",
  plus: "M8 3v10M3 8h10",
  close: "m4 4 8 8M12 4l-8 8",
  download: "M8 2.5V10M5 7.5l3 3 3-3M3 13h10",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  check: "m3 8.5 3.2 3L13 4.5",
  play: "M5 3.2v9.6L12.5 8z",
  up: "M8 13V3M4.5 6.5 8 3l3.5 3.5",
  down: "M8 3v10M4.5 9.5 8 13l3.5-3.5",
  theme: "M8 2.5a5.5 5.5 0 1 0 5.5 6A4.3 4.3 0 0 1 8 2.5z",
  history: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM8 5v3.2l2 1.3",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick: () => void }) {
  return (
    <button type="button" class="quiet square" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
