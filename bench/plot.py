"""Draws docs/performance.svg from the tables in docs/performance.md. It needs matplotlib."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"


def table_under(heading: str) -> list[list[str]]:
    """The rows of the first table after a heading, with its header first."""
    after = (DOCS / "performance.md").read_text().split(f"## {heading}\n\n")[1]
    table = next(block for block in after.split("\n\n") if block.startswith("|"))
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()]
    return [rows[0], *rows[2:]]


def milliseconds(cell: str) -> float | None:
    found = re.search(r"([\d,.]+) ms", cell)
    return float(found[1].replace(",", "")) if found else None


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "proofmill", "font.size": 9})
    figure, (peers, growth) = plt.subplots(
        1, 2, figsize=(10.5, 3.8), width_ratios=[3, 2], layout="constrained"
    )

    rows = [row for row in table_under("On a card")[1:] if milliseconds(row[2])]
    times = [[milliseconds(cell) or 0 for cell in row[1:4]] for row in rows]
    names = [row[0] for row in rows]
    peers.barh(names, [1] * len(rows), color="0.85", label="best peer")
    peers.barh(names, [ours / peer for ours, peer, _ in times], color="tab:blue", label="Proofmill")
    floors = {name: floor / peer for name, (_, peer, floor) in zip(names, times, strict=True) if floor}
    peers.plot(floors.values(), floors.keys(), "k|", markersize=15, markeredgewidth=2, label="floor")
    peers.invert_yaxis()
    peers.set_xlabel("time on an H100, as a share of the best peer's")
    peers.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)

    header, measured = table_under("Growth and skew")[:2]
    logs = [int(cell.removeprefix("2^")) for cell in header[1:]]
    steady = [milliseconds(cell) or 0 for cell in measured[1:]]
    growth.semilogy(logs, steady, "o-", label="PoRep-shaped proof")
    growth.semilogy(
        logs, [steady[-1] * 2 ** (k - logs[-1]) * k / logs[-1] for k in logs], "k:", label="n log n"
    )
    growth.set(xlabel="log₂ of the domain", ylabel="ms a proof")
    growth.legend(frameon=False)
    figure.savefig(DOCS / "performance.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
