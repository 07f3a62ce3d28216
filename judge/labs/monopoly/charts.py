"""A report's charts as SVG, and the whole report as one HTML file."""

import base64
import io
import threading
import warnings
from collections.abc import Sequence

import matplotlib
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from judge.labs.monopoly.report import ReportChart, Section

_COLOURS = ("#1763c4", "#d9730d", "#0b7a5c", "#ad3482")
# Text stays text, which the browser draws in any script, and a dollar sign in a name is no formula.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "judge", "text.parse_math": False, "font.size": 10}
_drawing = threading.Lock()  # matplotlib's settings are global


def to_svg(chart: ReportChart) -> bytes:
    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(6.4, 3.2), layout="constrained")
        axes = figure.subplots()
        places = range(len(chart.labels))
        width = 0.8 / len(chart.series)
        for number, (name, values) in enumerate(chart.series.items()):
            if chart.kind == "bars":
                lefts = [place - 0.4 + width * (number + 0.5) for place in places]
                axes.bar(
                    lefts, values, width, yerr=chart.errors, label=name, color=_COLOURS[number], capsize=4
                )
            else:
                axes.plot(places, values, "o-", label=name, color=_COLOURS[number])
        every = -(-len(places) // 16)
        is_wordy = len(places) > 6 and isinstance(chart.labels[0], str)
        labels = [str(label)[:14] for label in chart.labels[::every]]
        if is_wordy:
            axes.set_xticks(places[::every], labels, rotation=45, ha="right")
        else:
            axes.set_xticks(places[::every], labels, rotation=0, ha="center")
        axes.set_title(chart.title, loc="left", fontweight="bold")
        axes.spines[["top", "right"]].set_visible(False)
        if len(chart.series) > 1:
            figure.legend(loc="outside lower center", ncols=len(chart.series), frameon=False)
        drawn = io.BytesIO()
        figure.savefig(drawn, format="svg", metadata={"Date": None, "Creator": None})
    return drawn.getvalue()


def to_html(sections: Sequence[Section]) -> str:
    def address(chart: ReportChart) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(to_svg(chart)).decode()}"

    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return templates.get_template("report.html").render(sections=sections, address=address)
