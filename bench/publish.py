"""Writes the manual's GPU tables and chart from bench/timings/h100.tsv.

That file is what `skipper bench --tsv` wrote for gpu-shapes.tsv and field-shapes.tsv, in that order, beside cuFFT.
"""

import csv
import re
import statistics
import sys
from pathlib import Path

from matplotlib import pyplot

Row = dict[str, str]
Families = dict[str, list[Row]]
ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "bench/timings/h100.tsv"


def mean(rows: list[Row], column: str) -> float:
    return statistics.geometric_mean(float(row[column]) for row in rows)


def draw(families: Families, device: str, path: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "skipper", "font.family": "sans-serif"})
    figure, axes = pyplot.subplots(figsize=(8, 4), layout="constrained")
    for place, rows in enumerate(families.values()):
        speedups = [float(row["speedup"]) for row in rows]
        height = mean(rows, "speedup")
        bar = axes.bar(place, height - 1, bottom=1, color="#a8cbe8")
        spread = [place + 0.6 * ((index + 0.5) / len(rows) - 0.5) for index in range(len(rows))]
        dots = axes.scatter(spread, speedups, s=12, color="#174a77", zorder=3)
    axes.axhline(1, color="#444444", linewidth=1)
    axes.set_yscale("log")
    axes.minorticks_off()
    axes.set_yticks([0.8, 1, 1.5, 2, 3, 5], ["0.8", "cuFFT", "1.5", "2", "3", "5"])
    axes.set_xticks(range(len(families)), [f"{name}\n{mean(rows, 'speedup'):.2f}" for name, rows in families.items()])
    axes.set_title(f"Speed relative to cuFFT on {device}")
    axes.legend([bar, dots], ["Geometric mean", "One shape"], frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def read_results() -> tuple[str, Families, Families]:
    """The device, and the rows of each list by family."""
    lines = RESULTS.read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    lists: list[Families] = []
    for name in ("gpu-shapes.tsv", "field-shapes.tsv"):
        lists.append({})
        for shape in (ROOT / "bench" / name).read_text(encoding="utf-8").splitlines():
            if not shape or shape.startswith("#"):
                continue
            row = next(rows, {})
            if row.get("family") != shape.split()[0] or row.get("cuFFT_us", "-") == "-" or row["speedup"] == "-":
                sys.exit(f"{RESULTS} does not time this line of {name} beside cuFFT: {shape}")
            lists[-1].setdefault(row["family"], []).append(row)
    return lines[0].removeprefix("# Device: "), lists[0], lists[1]


def with_all(families: Families) -> Families:
    return {**families, "all": [row for rows in families.values() for row in rows]}


def lowest(rows: list[Row]) -> float:
    return min(float(row["speedup"]) for row in rows)


def markdown(heading: list[str], rows: list[list[str]]) -> str:
    rule = "|---" + "|--:" * (len(heading) - 1) + "|\n"
    first, *rest = (f"| {' | '.join(cells)} |\n" for cells in (heading, *rows))
    return first + rule + "".join(rest)


def full_table(families: Families) -> str:
    def cells(rows: list[Row]) -> list[str]:
        work = (statistics.fmean(float(row[column]) for row in rows) for column in ("work_ratio", "cuFFT_work_ratio"))
        return [f"{figure:.2f}" for figure in (mean(rows, "speedup"), lowest(rows), mean(rows, "over_copy"), *work)]

    heading = ["Family", "Shapes", "Speed-up", "Lowest", "Time over the copy's", "Our work memory", "cuFFT's"]
    return markdown(heading, [[name, str(len(rows)), *cells(rows)] for name, rows in with_all(families).items()])


def short_table(families: Families) -> str:
    means = [f"{mean(rows, 'speedup'):.2f}" for rows in families.values()]
    return markdown(["", *families], [["Mean", *means], ["Lowest", *(f"{lowest(r):.2f}" for r in families.values())]])


def renewed_pages(standard: Families, field: Families) -> dict[Path, str]:
    """Each table follows a comment that names it."""
    tables = {
        "short gpu-shapes": short_table(with_all(standard)),
        "gpu-shapes": full_table(standard),
        "field-shapes": full_table(field),
    }
    pattern = re.compile(r"(<!-- bench/publish.py: (.*) -->\n\n)(?:\|.*\n)*")
    pages = (ROOT / "README.md", ROOT / "docs/performance.md")
    return {page: pattern.sub(lambda found: found[1] + tables[found[2]], page.read_text("utf-8")) for page in pages}


def main() -> None:
    device, standard, field = read_results()
    draw(standard, device, ROOT / "docs/h100.svg")
    for page, text in renewed_pages(standard, field).items():
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
