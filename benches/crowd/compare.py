"""Runs every crowd scene in cmm and in its peers, checks how each moved, and writes the tables.

Usage: compare.py BINARIES WORK DOCS [SCENE...]. With scenes named, the others keep their last results.
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import shapely
from scipy.spatial import KDTree

NAMES = {
    "cmm": "cmm",
    "cmm-2": "cmm, two cores",
    "detour": "DetourCrowd",
    "rvo2": "RVO2",
    "landmass": "landmass",
    "dodgy": "dodgy_2d",
    "jupedsim": "JuPedSim",
}
# DetourCrowd's grid counts in 16 bits. Recast cannot bake a larger city as the one tile that landmass needs.
MOST_AGENTS = {"detour": 16_000, "rvo2": 100_000, "landmass": 10_000, "dodgy": 100_000, "jupedsim": 1_000}
ARRIVAL_DISTANCE = 1.5
HEADER = "| engine | step, ms: mean / p99 | ÷ cmm | bytes an agent | speed, m/s | arrivals | overlap | in walls |"


@dataclass(frozen=True)
class Scene:
    kind: str
    agents: int
    density: float = 1.0

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.agents}-{self.density}"

    @property
    def title(self) -> str:
        density = f" at {self.density} /m²" if self.kind in ("city", "helsinki") else ""
        return f"{self.kind.capitalize()}, {self.agents:,} agents{density}"


SCALING = [Scene("city", agents, 0.5) for agents in (1_000, 10_000, 100_000, 1_000_000)]
SCENES = [
    *SCALING,
    *(Scene("city", 10_000, density) for density in (0.1, 2.0)),
    *(Scene("helsinki", 10_000, density) for density in (0.1, 0.5, 2.0)),
    Scene("bottleneck", 1_000),
    Scene("circle", 1_000),
]


def run_engines(binaries: Path, folder: Path, scene: Scene) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    engine = binaries / "engine"
    python: list[str | Path] = [sys.executable, Path(__file__).with_name("engines.py")]
    subprocess.run([engine, "cmm", folder, scene.kind, str(scene.agents), str(scene.density)], check=True)
    commands: dict[str, list[list[str | Path]]] = {
        "detour": [[engine, "detour"]],
        "rvo2": [[*python, "rvo2"]],
        "landmass": [[engine, "mesh"], [binaries / "cmm-landmass"]],
        "dodgy": [[engine, "dodgy"]],
        "jupedsim": [[*python, "jupedsim"]],
    }
    for name, steps in commands.items():
        for command in steps if scene.agents <= MOST_AGENTS[name] else []:
            outcome = subprocess.run([*command, folder], capture_output=True, text=True, check=False)
            if outcome.returncode != 0:
                (folder / f"{name}.failed").write_text(outcome.stderr)
                print(f"{name} failed on {scene.key}:\n{outcome.stderr[-600:]}", file=sys.stderr)
                break


def step_ms(folder: Path, name: str) -> float:
    return 1e3 * float(np.mean(json.loads((folder / f"{name}.json").read_text())["seconds"]))


def rows(folder: Path) -> list[str]:
    scene = json.loads((folder / "scene.json").read_text())
    goals = np.array([walker["goal"] for walker in scene["walkers"]])
    floor = shapely.MultiPolygon([shapely.Polygon(rings[0], rings[1:]) for rings in scene["polygons"]])
    shapely.prepare(floor)
    lines = []
    for name, title in NAMES.items():
        if (folder / f"{name}.failed").exists():
            lines.append(f"| {title} | stopped with an error | | | | | | |")
        if not (folder / f"{name}.json").exists():
            continue
        result = json.loads((folder / f"{name}.json").read_text())
        frames = np.fromfile(folder / f"{name}.f32", np.float32).reshape(-1, len(goals), 2).astype(float)
        mean, p99 = step_ms(folder, name), 1e3 * np.quantile(result["seconds"], 0.99)
        cells = [title, f"{mean:,.2f} / {p99:,.1f}", f"{mean / step_ms(folder, 'cmm'):.1f}"]
        cells.append(f"{result['bytes'] / len(goals):,.0f}" if len(goals) >= 10_000 else "")
        if len(frames) < 2:
            lines.append("| " + " | ".join([*cells, "too slow to finish", "", "", ""]) + " |")
            continue
        speed = np.linalg.norm(np.diff(frames, axis=0), axis=2).mean()
        arrivals = (np.linalg.norm(frames - goals, axis=2) < ARRIVAL_DISTANCE).any(axis=0).sum()
        looks = frames[:: max(len(frames) // 4, 1)] if len(goals) > 1_000 else frames
        pairs = (KDTree(frame).query_pairs(0.9 * 2 * scene["radius"], output_type="ndarray") for frame in looks)
        overlapping = np.mean([len(np.unique(pair)) for pair in pairs]) / len(goals)
        in_walls = np.mean([~shapely.contains_xy(floor, *frame.T) for frame in looks])
        if name.startswith("cmm") and (overlapping > 0.001 or in_walls > 0 or speed < 0.05):
            sys.exit(f"{folder.name}: cmm moved wrongly: {overlapping=}, {in_walls=}, {speed=}")
        cells += [f"{speed:.2f}", f"{arrivals:,}", f"{overlapping:.2%}", f"{in_walls:.2%}"]
        lines.append("| " + " | ".join(cells) + " |")
    return lines


def plot(work: Path, path: Path) -> None:
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for name, title in NAMES.items():
        measured = [scene for scene in SCALING if (work / scene.key / f"{name}.json").exists()]
        times = [step_ms(work / scene.key, name) for scene in measured]
        axes.loglog([scene.agents for scene in measured], times, "o-", label=title)
    axes.axhline(100, color="grey", linestyle=":", label="real time")
    axes.set(xlabel="agents, in the city at 0.5 /m²", ylabel="ms for a step of 0.1 s")
    axes.legend(loc="lower right", ncols=2)
    figure.savefig(path, dpi=110)


def main() -> None:
    binaries, work, docs = map(Path, sys.argv[1:4])
    lines = [
        "# Crowd tables\n",
        "`benches/crowd/run` writes this page. [Benchmarks](benchmarks.md#crowds) has the method.\n",
        "![Step time against the number of agents](pictures/crowd-scaling.png)",
    ]
    for scene in SCENES:
        folder = work / scene.key
        if scene.key in sys.argv[4:] or not sys.argv[4:]:
            run_engines(binaries, folder, scene)
            (folder / "rows.md").write_text("\n".join(rows(folder)))
            print(scene.key, (folder / "rows.md").read_text(), sep="\n", flush=True)
        if (folder / "rows.md").exists():
            lines += [f"\n## {scene.title}\n", HEADER, "|---" * 8 + "|", (folder / "rows.md").read_text()]
    (docs / "crowd-tables.md").write_text("\n".join(lines) + "\n")
    plot(work, docs / "pictures" / "crowd-scaling.png")


if __name__ == "__main__":
    main()
