export const px = (n: number): string => `${n}px`;
export const share = (part: number, whole: number): string => `${whole > 0 ? (100 * part) / whole : 0}%`;
export const clamp = (n: number, low: number, high: number): number => Math.max(low, Math.min(n, high));
export const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
export const largest = (numbers: number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);

export const digits = (n: number): string => String(n).replace(/\B(?=(\d{3})+$)/g, ",");

export function plural(n: number, noun: string): string {
  return `${digits(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function bytes(n: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = clamp(Math.floor(Math.log10(n) / 3), 0, units.length - 1);
  const scaled = n / 1000 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${units[power] ?? ""}`;
}

/** Never rounds to none or all, which would hide the few that differ. */
export function percent(part: number, whole: number): string {
  const value = whole > 0 ? (100 * part) / whole : 0;
  if (value > 0 && value < 0.1) return "<0.1%";
  if (value > 99.9 && value < 100) return ">99.9%";
  return `${Number(value.toFixed(1))}%`;
}

/** Shows control characters as their pictures, so that a value keeps to one line. */
export function oneLine(text: string): string {
  // eslint-disable-next-line no-control-regex -- they are what is being replaced
  return text.replace(/[\u0000-\u001f]/g, (c) => (c === "\n" ? "↵" : String.fromCharCode(0x2400 + c.charCodeAt(0))));
}

export function stem(fileName: string): string {
  return fileName.replace(/\.(gz|zst)$/i, "").replace(/(?<=.)\.[^.]*$/, "");
}

/** Joins words into a line for a POSIX shell. */
export function commandLine(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

export const sqlName = (name: string): string => `"${name.replaceAll('"', '""')}"`;
