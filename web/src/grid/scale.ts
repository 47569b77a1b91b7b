/** Browsers cap an element's height, the lowest of them near 17 million pixels. */
const maxHeight = 8_000_000;
/** So many pixels at each end are not scaled, which lets small steps reach both ends exactly. */
const edge = 100_000;

/** Maps the height of all rows onto a scrollable element that a browser can lay out. */
export class Scale {
  /** The height to give the element. */
  readonly height: number;
  /** The greatest offset into the rows. */
  readonly maxOffset: number;
  private readonly maxScroll: number;

  constructor(contentHeight: number, viewportHeight: number) {
    this.height = Math.min(contentHeight, maxHeight);
    this.maxOffset = Math.max(0, contentHeight - viewportHeight);
    this.maxScroll = Math.max(0, this.height - viewportHeight);
  }

  scrollAt(offset: number): number {
    return stretch(offset, this.maxOffset, this.maxScroll);
  }

  /**
   * The offset after the element scrolls. A wheel or a finger moves it a little, and the rows
   * follow pixel for pixel. A dragged scrollbar leaps, and they follow in proportion.
   */
  follow(offset: number, from: number, to: number): number {
    const scaled = to > edge && to < this.maxScroll - edge;
    if (scaled && Math.abs(to - from) < 2000) return offset + to - from;
    return stretch(to, this.maxScroll, this.maxOffset);
  }
}

function stretch(position: number, from: number, to: number): number {
  if (from === to || position <= edge) return position;
  if (position >= from - edge) return to - (from - position);
  return edge + ((position - edge) * (to - 2 * edge)) / (from - 2 * edge);
}
