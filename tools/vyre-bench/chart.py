"""Draws a board's speeds as an SVG chart: chart.py BOARD.json CHART.svg"""

import argparse
import json
import math
from html import escape
from pathlib import Path
from typing import Any

LEFT, PLOT, RIGHT, TOP, ROW = 160, 480, 190, 64, 20
# The axis is logarithmic, from 1/8 to 8 times the fastest peer's speed.
OCTAVES = 3
COLOURS = {"met": "#2b7bba", "MISSED": "#d95f02", "open": "#999999"}


def place(speed: float) -> float:
    octaves = min(OCTAVES, max(-OCTAVES, math.log2(speed)))
    return round(LEFT + PLOT * (octaves + OCTAVES) / (2 * OCTAVES), 1)


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(content)}</text>'


def line(x: float, top: float, bottom: float, colour: str) -> str:
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}"/>'


def draw_row(row: dict[str, Any], y: int) -> list[str]:
    shapes = [text(LEFT - 10, y + 14, row["name"], 'text-anchor="end"')]
    outcome = row["entries"][0]["outcome"] if "entries" in row else "TIMED"
    if row["speed"] is None:
        label = "no peer" if outcome in ("TIMED", "ESTIMATED") else outcome
    else:
        start, end = sorted((place(1), place(row["speed"])))
        shapes.append(
            f'<rect x="{start}" y="{y + 3}" width="{max(1, end - start):.1f}" '
            f'height="{ROW - 6}" fill="{COLOURS[row["verdict"]]}"/>'
        )
        label = f"{'~' * (outcome == 'ESTIMATED')}{row['speed']:.2f}"
        if row.get("fastest_peer"):
            label += f" of {row['fastest_peer']}"
    shapes.append(line(place(row["target"]), y + 1, y + ROW - 1, "black"))
    return [*shapes, text(LEFT + PLOT + 14, y + 14, label)]


def draw(board: dict[str, Any]) -> str:
    scale = board["rows"][0]["scale"]
    rows = [row for row in board["rows"] if row["scale"] == scale]
    rows += [
        mean | {"name": "geometric mean"}
        for mean in board["means"]
        if mean["scale"] == scale and mean["name"].endswith("fastest peer")
    ]
    bottom = TOP + ROW * len(rows)
    device = board["devices"][0]
    legend = "Speed over the fastest peer. Black marks the target: blue meets it, orange misses it."
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 24, f"{device['backend']} on {device['description']}", 'font-weight="bold"'),
        text(12, 44, legend),
    ]
    for octave in range(-OCTAVES, OCTAVES + 1):
        x, label = place(2**octave), f"{2**octave}" if octave >= 0 else f"1/{2**-octave}"
        shapes.append(line(x, TOP, bottom, "#dddddd" if octave else "#888888"))
        shapes.append(text(x, bottom + 16, label, 'text-anchor="middle"'))
    for position, row in enumerate(rows):
        shapes += draw_row(row, TOP + ROW * position)
    size = f'width="{LEFT + PLOT + RIGHT}" height="{bottom + 28}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif"'
    return "\n".join([f'{opening} font-size="13">', *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("board", type=Path, help="what vyre-bench --json wrote")
    parser.add_argument("chart", type=Path)
    arguments = parser.parse_args()
    try:
        board = json.loads(arguments.board.read_bytes())
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {arguments.board}: {error}")
    if not board.get("rows"):
        parser.error(f"{arguments.board} has no rows")
    arguments.chart.write_text(draw(board), encoding="utf-8")


if __name__ == "__main__":
    main()
