"""A bar chart of two sides' rates, as SVG."""

from collections.abc import Mapping
from xml.sax.saxutils import escape

_WIDTH = 720
_LABELS = 150  # Where the bars start.
_LONGEST_BAR = 400
_BAR = 18
_GROUP = 54
_TOP = 44
_COLOURS = ("#1f6fb2", "#a8a8a8")


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def speedups(title: str, rates: Mapping[str, Mapping[str, float]], unit: str) -> str:
    """`rates` has two sides for each program. Bars are relative to the second."""
    ratios = {}
    for program, sides in rates.items():
        ours, theirs = sides.values()
        ratios[program] = (ours / theirs, 1.0)
    scale = _LONGEST_BAR / max((max(pair) for pair in ratios.values()), default=1)
    height = _TOP + _GROUP * len(rates)
    parts = [f'<rect width="{_WIDTH}" height="{height}" fill="white"/>', _text(10, 24, title)]
    for row, (program, sides) in enumerate(rates.items()):
        top = _TOP + _GROUP * row
        parts.append(_text(_LABELS - 10, top + _BAR + 5, program, "end"))
        for place, (side, rate) in enumerate(sides.items()):
            ratio, y = ratios[program][place], top + place * (_BAR + 2)
            size = f'width="{ratio * scale:.0f}" height="{_BAR}"'
            parts.append(f'<rect x="{_LABELS}" y="{y}" {size} fill="{_COLOURS[place]}"/>')
            gain = f"{ratio:.2f}x " if place == 0 else ""
            words = f"{gain}{side}, {rate:.3g} {unit}"
            parts.append(_text(_LABELS + ratio * scale + 6, y + 14, words))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}"'
    return "\n".join([f'{head} font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])
