#!/usr/bin/env python3
"""What measuring and writing add to the step of 100,000 agents. Usage: results.py CMM, a release build."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

AGENTS, SECONDS, REPEATS = 100_000, 60, 3
RESULTS = ["--people=p.csv", "--series=s.csv", "--flows=f.geojson", "--density-map=d.csv"]
CASES = {
    "20 lines, 10 zones, each person's figures": [],
    "and people, series, flows and densities written": RESULTS,
    "and trajectories as Parquet, once a second": [*RESULTS, "--trajectories=t.parquet", "--every=10"],
    "and trajectories as CSV, once a second": [*RESULTS, "--trajectories=t.csv", "--every=10"],
    "the same, with trajectories at every step, as Parquet": [*RESULTS, "--trajectories=t.parquet"],
    "the same, as CSV": [*RESULTS, "--trajectories=t.csv"],
    "the first, with a report": ["--report=r.html"],
    "the first, with tracks": ["--tracks=t.geojson"],
}


def scenario() -> str:
    lines = (f'[[line]]\nname = "l{n}"\nline = [[{40 * n + 20}, 300], [{40 * n + 20}, 340]]\n' for n in range(20))
    zones = (f'[[zone]]\nname = "z{n}"\narea = [{80 * n}, 500, {80 * n + 30}, 530]\n' for n in range(10))
    people = f'[[population]]\ncount = {AGENTS}\nbehaviour = "roam"\n'
    return f'level = "city.cmm"\nseconds = {SECONDS}\n{people}{"".join(lines)}{"".join(zones)}'


def main() -> None:
    cmm = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:

        def run(*words: str) -> tuple[float, str]:
            start = time.perf_counter()
            output = subprocess.run([cmm, *words], cwd=folder, check=True, capture_output=True, text=True).stdout
            return time.perf_counter() - start, output

        run("generate", "city", "-o", "city.geojson", "--size", "900")
        run("build", "city.geojson", "-o", "city.cmm")
        (Path(folder) / "city.toml").write_text(scenario())
        command, set_ups, steps = ["sim", "city.toml", "--json"], [], []
        # Each run's seconds, and the milliseconds of its crowd's step.
        times: dict[str, list[tuple[float, float]]] = {name: [] for name in CASES}
        hashes = set()
        for _ in range(REPEATS):
            set_ups.append(run(*command, "--seconds=0")[0])
            for name, flags in CASES.items():
                seconds, output = run(*command, *flags)
                report = json.loads(output)
                times[name].append((seconds, report["step_ms"]))
                hashes.add(report["state_hash"])
                steps += [] if flags else [report["step_ms"]]
    assert len(hashes) == 1, "an output changed the run"
    print(f"The crowd's step alone takes {min(steps):.1f} ms.\n\n| | added |\n|---|---|")
    for name, own in times.items():
        # A run's own step is the steadier measure, but the thread that writes trajectories slows that step too.
        has_writer = any(flag.startswith("--trajectories") for flag in CASES[name])
        ratios = [
            (seconds - min(set_ups)) / report["steps"] * 1e3 / (min(steps) if has_writer else step)
            for seconds, step in own
        ]
        print(f"| {name} | {(min(ratios) if has_writer else statistics.median(ratios)) - 1:.0%} |")


if __name__ == "__main__":
    main()
