"""Holds the figures against their targets, as a Markdown table and as a chart."""
from dataclasses import dataclass
from html import escape

PEERS = ["plain", "ccache", "sccache"]


@dataclass
class Target:
    title: str
    figure: str
    ratio: float
    peers: tuple = tuple(PEERS)
    charted: bool = False


TARGETS = [
    Target("Second checkout, no settings", "second checkout", 0.002, charted=True),
    Target("One arch after a full build", "one arch", 0.02, charted=True),
    Target("Comment in a shared header", "comment", 0.15, charted=True),
    Target("The same, with host -g", "comment with -g", 0.55, charted=True),
    Target("Unused helper in a shared header", "unused helper", 0.45, charted=True),
    Target("Host edit, whole project", "host edit", 0.5, charted=True),
    Target("Kernel edit, whole project", "kernel edit", 0.7, charted=True),
    Target("One more arch", "one more arch", 0.65, charted=True),
    Target("Cold, whole project", "cold", 1.03, charted=True),
    Target("First host edit of the CUTLASS unit", "unit's first host edit", 0.35),
    Target("The same, later edits", "unit's next host edit", 0.35),
    Target("Whole-result hit", "hit", 0.6, ("ccache",)),
    Target("A typo in the Thrust unit", "typo", 1.1, ("plain",)),
    Target("Cold units with kernels, CPU time", "cold CPU", 1.03, ("plain",)),
    Target("One cold unit, idle cores, against --threads 0", "idle cores", 1, ("plain",)),
    Target("Kernel-free, CPU time", "kernel-free", 1 / 4, ("plain",)),
    Target("Cold, trimmed to the last arch", "trimmed to the last", 1, ("plain",)),
    Target("Cold, trimmed to another arch", "trimmed to another", 1.4, ("plain",)),
    Target("Fresh runner, warm Redis, against nvcc", "fresh runner", 0.05, ("plain",)),
    Target("The same, against sccache", "fresh runner", 1, ("sccache",)),
    Target("Listed commands, cold", "listed, cold", 1.05, ("plain",)),
    Target("Listed commands, hit", "listed, hit", 1, ("ccache",)),
]
MAX_DAEMON_MEGABYTES = 150


def rows(figures):
    for target in TARGETS:
        ours = figures.get(target.figure, {}).get("nvcc-lite")
        theirs = figures.get( target.figure, {})
        rivals = [theirs[peer] for peer in target.peers if peer in theirs]
        if ours is not None and rivals:
            yield target, theirs, ours, ours / min(rivals)


def as_time(seconds):
    if seconds is None:
        return ""
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def table(figures):
    lines = ["| case | plain | ccache | sccache | nvcc-lite | ratio | target | |", "|" + " --- |" * 8]
    for target, theirs, ours, ratio in rows(figures):
        times = " | ".join(as_time(theirs.get(peer) if peer in target.peers else None) for peer in PEERS)
        lines.append(f"| {target.title} | {times} | {as_time(ours)} | {ratio:.3f} | "
                     f"{target.ratio:.2f} | {'met' if ratio <= target.ratio else 'missed'} |")
    if "daemon megabytes" in figures:
        size = figures["daemon megabytes"]["nvcc-lite"]
        lines.append(f"| Daemon memory after 1,000 units | | | | {size:.0f} MB | | "
                     f"{MAX_DAEMON_MEGABYTES} MB | {'met' if size < MAX_DAEMON_MEGABYTES else 'missed'} |")
    return "\n".join(lines) + "\n"


def charted(figures):
    return [(target.title, {**theirs, "nvcc-lite": ours}) for target, theirs, ours, _ in rows(figures)
            if target.charted and set(PEERS) <= set(theirs)]


def chart(figures):
    colours = {"plain": "#9aa0a6", "ccache": "#c9a66b", "sccache": "#7f9cc9", "nvcc-lite": "#2e8b57"}
    groups = charted(figures)
    longest = max(max(times.values()) for _, times in groups)
    parts = []
    for row, (title, times) in enumerate(groups):
        top = 12 + row * 72
        parts.append(f'<text x="210" y="{top + 32}" text-anchor="end">{escape(title)}</text>')
        for place, (name, colour) in enumerate(colours.items()):
            width, y = times[name] / longest * 400, top + place * 15
            label = f"{'nvcc' if name == 'plain' else name} {as_time(times[name])}"
            parts.append(f'<rect x="220" y="{y}" width="{width:.1f}" height="13" fill="{colour}"/>'
                         f'<text x="{225 + width:.1f}" y="{y + 11}" font-size="11">{label}</text>')
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{len(groups) * 72 + 12}" '
            'font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="white"/>\n'
            + "\n".join(parts) + "\n</svg>\n")
