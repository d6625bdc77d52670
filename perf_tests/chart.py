"""A bar chart of times, as SVG."""

from dataclasses import dataclass
from xml.sax.saxutils import escape

WIDTH = 720
LABELS = 200
LONGEST_BAR = 430
ROW = 22


@dataclass
class Bar:
    label: str
    milliseconds: float
    is_plesio: bool


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:#.3g}"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def bar_chart(title: str, panels: dict[str, list[Bar]]) -> str:
    """Each panel has a linear scale of its own, from zero."""
    shapes = [text(12, 24, title, ' font-size="15" font-weight="bold"')]
    y = 30
    for heading, bars in panels.items():
        if not bars:
            continue
        y += ROW + 8
        shapes.append(text(12, y - 6, heading, ' font-weight="bold"'))
        scale = LONGEST_BAR / max(bar.milliseconds for bar in bars)
        for bar in bars:
            length = max(bar.milliseconds * scale, 1)
            color = "#1f6feb" if bar.is_plesio else "#9aa4af"
            shapes += [
                text(LABELS - 8, y + 14, bar.label, ' text-anchor="end"'),
                f'<rect x="{LABELS}" y="{y + 2}" width="{length:.1f}" height="16" fill="{color}"/>',
                text(LABELS + length + 6, y + 14, f"{figure(bar.milliseconds)} ms"),
            ]
            y += ROW
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 14}"'
            ' font-family="sans-serif" font-size="13" fill="#1f2328">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
