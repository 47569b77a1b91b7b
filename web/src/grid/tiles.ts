import { useEffect, useMemo, useState } from "preact/hooks";
import { call, messageOf } from "../api";
import type { Cell, Column, View } from "../wire";

const tileRows = 200;
export const tileColumns = 24;
const keptTiles = 64;
/** Few requests at once, so that a dragged scrollbar does not queue every place that it passes. */
const maxLoading = 2;

export interface Span {
  first: number;
  last: number;
}

interface Tile {
  rows?: Cell[][];
  error?: string;
}

const tileKey = (row: number, column: number) => `${Math.floor(row / tileRows)} ${Math.floor(column / tileColumns)}`;
const floorTo = (n: number, step: number) => n - (n % step);

/** The cells of a view, fetched in rectangles as they come into sight. */
export class Tiles {
  /** The characters that each column needs room for. It is replaced, never changed. */
  longest = new Map<number, number>();
  private readonly tiles = new Map<string, Tile>();
  private readonly controller = new AbortController();
  private wanted: [row: number, column: number][] = [];
  private loading = 0;

  constructor(
    private readonly view: View,
    private readonly columns: Column[],
    private readonly changed: () => void,
  ) {}

  /** A cell, or undefined if it has not arrived. Long values are cut short. */
  cell(row: number, column: number): Cell | undefined {
    return this.tiles.get(tileKey(row, column))?.rows?.[row % tileRows]?.[column % tileColumns];
  }

  /** Why some of the cells in sight cannot be shown. */
  get error(): string | undefined {
    return this.wanted.map((at) => this.tiles.get(tileKey(...at))?.error).find(Boolean);
  }

  show(rows: Span, columns: Span): void {
    this.wanted = [];
    for (let row = floorTo(rows.first, tileRows); row <= rows.last; row += tileRows) {
      for (let column = floorTo(columns.first, tileColumns); column <= columns.last; column += tileColumns) {
        this.wanted.push([row, column]);
      }
    }
    this.loadWanted();
  }

  retry(): void {
    for (const [key, tile] of this.tiles) if (tile.error) this.tiles.delete(key);
    this.loadWanted();
    this.changed();
  }

  close(): void {
    this.controller.abort();
  }

  private loadWanted(): void {
    for (const at of this.wanted) {
      const key = tileKey(...at);
      const tile = this.tiles.get(key);
      if (tile) {
        // A Map keeps the order of insertion, so its first key is the one seen longest ago.
        this.tiles.delete(key);
        this.tiles.set(key, tile);
      } else if (this.loading < maxLoading) void this.load(...at);
    }
    for (const key of this.tiles.keys()) if (this.tiles.size > keptTiles) this.tiles.delete(key);
  }

  /** Numbers and times widen their column as they come, since a cut one misleads. Text is measured once. */
  private measure(rows: Cell[][], first: number): void {
    const longest = new Map(this.longest);
    this.columns.slice(first, first + tileColumns).forEach(({ kind }, i) => {
      const known = longest.get(first + i);
      if (known !== undefined && kind !== "number" && kind !== "time") return;
      longest.set(first + i, Math.max(known ?? 4, ...rows.map((row) => row[i]?.length ?? 0)));
    });
    this.longest = longest;
  }

  private async load(offset: number, first: number): Promise<void> {
    const tile: Tile = {};
    const columns = this.columns.slice(first, first + tileColumns).map(({ name }) => name);
    this.tiles.set(tileKey(offset, first), tile);
    this.loading++;
    try {
      const { rows } = await call("rows", { view: this.view, columns, offset, limit: tileRows }, this.controller);
      tile.rows = rows;
      this.measure(rows, first);
    } catch (error) {
      tile.error = messageOf(error);
    }
    this.loading--;
    if (this.controller.signal.aborted) return;
    this.loadWanted();
    this.changed();
  }
}

/** Tiles that render the component again as they arrive. Both arguments must keep their identity. */
export function useTiles(view: View, columns: Column[]): Tiles {
  const [, setArrivals] = useState(0);
  const tiles = useMemo(() => new Tiles(view, columns, () => setArrivals((n) => n + 1)), [view, columns]);
  useEffect(() => () => tiles.close(), [tiles]);
  return tiles;
}
