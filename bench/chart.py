"""Draw the output of race.py as an SVG bar chart.

usage: race.py INLAY | chart.py > docs/images/race.svg
"""

import math
import re
import sys
from collections import defaultdict

ROW, LEFT, TOP, WIDTH, LARGEST = 26, 100, 58, 560, 128
SHAPES = {"taxi": "#d97706", "logs": "#059669", "wide": "#dc2626", "events": "#7c3aed"}


def place(ratio: float) -> float:
    """Along a logarithmic axis that starts at 1x."""
    return LEFT + WIDTH * math.log(min(max(ratio, 0.8), LARGEST)) / math.log(LARGEST)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def dot(x: float, y: float, shape: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.0f}" r="4" fill="{SHAPES[shape]}" stroke="#fff"/>'


def draw(jobs: dict[str, dict[str, float]], means: dict[str, str]) -> list[str]:
    bottom = TOP + ROW * len(jobs)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 70} {bottom + 30}" font-family="sans-serif" font-size="13" fill="#1f2937">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(LEFT, 20, f"Times as fast as the fastest peer, up to {LARGEST}. A bar is the mean of its tables."),
    ]
    for i, shape in enumerate(SHAPES):
        parts += [dot(LEFT + 4 + 80 * i, 38, shape), text(LEFT + 14 + 80 * i, 42, shape)]
    for power in range(int(math.log2(LARGEST)) + 1):
        x = place(2**power)
        parts += [f'<path d="M{x:.0f} {TOP}V{bottom}" stroke="#d1d5db"/>', text(x, bottom + 18, f"{2**power}x", "middle")]
    for i, (job, ratios) in enumerate(jobs.items()):
        y, mean = TOP + ROW * (i + 0.5), float(means[job])
        parts += [
            text(LEFT - 12, y + 4, job, "end"),
            f'<rect x="{LEFT}" y="{y - 8:.0f}" width="{max(place(mean) - LEFT, 0):.0f}" height="16" fill="#93c5fd"/>',
            *(dot(place(ratio), y, shape) for shape, ratio in ratios.items()),
            text(LEFT + WIDTH + 60, y + 4, f"{mean:.1f}x", "end"),
        ]
    return [*parts, "</svg>"]


def main() -> None:
    jobs: dict[str, dict[str, float]] = defaultdict(dict)
    report = sys.stdin.read()
    for job, shape, ratio in re.findall(r"^(\S+) (\S+) +([\d.]+)x  inlay", report, re.MULTILINE):
        jobs[job][shape] = float(ratio)
    print("\n".join(draw(jobs, dict(re.findall(r"([a-z-]+) ([\d.]+)x \(worst", report)))))


if __name__ == "__main__":
    main()
