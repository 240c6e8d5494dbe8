"""Runs the validation scenarios in cmm and in JuPedSim, and measures both with PedPy.

Usage: validate.py CMM FILMS_PROGRAM CORPUS OUT_DIR. It writes its pictures to OUT_DIR, and prints the tables.
"""

import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import jupedsim
import matplotlib.pyplot as plt
import pandas as pd
import pedpy
import shapely
from films import Films
from replays import draw_trails, print_errors

SCENARIOS = Path(__file__).resolve().parent.parent / "data" / "scenarios"
RADIUS = 0.2
FRAME_RATE = 10
DENSITIES = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
WIDTHS = (0.8, 1.0, 1.5, 2.0, 2.5)
SEEDS = 3
FILMED_LEVEL = (
    "POLYGON ((-2.8 0, -0.4 0, -0.25 -0.15, -0.25 -1.1, -2.8 -1.1, -2.8 -4, 2.8 -4, 2.8 -1.1, 0.25 -1.1,"
    " 0.25 -0.15, 0.4 0, 2.8 0, 2.8 9, -2.8 9, -2.8 0))"
)

Box = tuple[float, float, float, float]
Line = list[tuple[float, float]]


@dataclass
class Case:
    """One scenario with some values changed, and what JuPedSim needs to know of it."""

    scenario: str
    level: str
    exit: Box
    changes: dict[str, object]


def run_cmm(cmm: str, case: Case, seed: int) -> pedpy.TrajectoryData:
    changes = {"wkt": case.level, "population.0.exits": [list(case.exit)], "seed": seed, **case.changes}
    flags = [f"--set={key}={json.dumps(value)}" for key, value in changes.items()]
    with tempfile.TemporaryDirectory() as folder:
        tracks = Path(folder) / "tracks.txt"
        command = [cmm, "sim", str(SCENARIOS / f"{case.scenario}.toml"), *flags, "--trajectories", str(tracks)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return pedpy.load_trajectory(trajectory_file=tracks)


def run_jupedsim(case: Case, starts: pedpy.TrajectoryData, seconds: float) -> pedpy.TrajectoryData:
    """The collision-free speed model with its own defaults, from cmm's first frame and speeds like cmm's."""
    simulation = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=shapely.from_wkt(case.level))
    stage = simulation.add_exit_stage(shapely.box(*case.exit))
    journey = simulation.add_journey(jupedsim.JourneyDescription([stage]))
    first = starts.data[starts.data.frame == 0]
    points = shapely.points(first[["x", "y"]].to_numpy())
    # It refuses bodies that touch a wall or each other, so such a body is made a little smaller.
    room = shapely.distance(points, shapely.from_wkt(case.level).boundary)
    gaps = shapely.STRtree(points).query_nearest(points, exclusive=True, all_matches=False, return_distance=True)[1]
    for index, point in enumerate(points):
        speed = 1.34 + 0.26 * sum(2 * (index * step % 1) - 1 for step in (0.6180, 0.7549, 0.5698))
        radius = min(RADIUS, 0.99 * room[index], 0.49 * gaps[index])
        parameters = jupedsim.CollisionFreeSpeedModelAgentParameters(
            position=(point.x, point.y), journey_id=journey, stage_id=stage, desired_speed=speed, radius=radius
        )
        simulation.add_agent(parameters)
    rows = []
    for frame in range(int(seconds * FRAME_RATE)):
        rows += [(agent.id, frame, *agent.position) for agent in simulation.agents()]
        simulation.iterate(round(1 / FRAME_RATE / simulation.delta_time()))
    return pedpy.TrajectoryData(pd.DataFrame(rows, columns=["id", "frame", "x", "y"]), frame_rate=FRAME_RATE)


def flow(tracks: pedpy.TrajectoryData, line: Line) -> tuple[float, int]:
    """People a second from the first crossing to the last, and how many crossed."""
    frames = pedpy.compute_n_t(traj_data=tracks, measurement_line=pedpy.MeasurementLine(line))[1].frame
    return (len(frames) - 1) * tracks.frame_rate / (frames.max() - frames.min()), len(frames)


def density_and_speed(tracks: pedpy.TrajectoryData) -> tuple[float, float]:
    """In the middle of the corridor, from 15 s on."""
    area = pedpy.MeasurementArea(shapely.box(55, 0, 65, 4))
    late = pedpy.TrajectoryData(
        tracks.data[tracks.data.frame >= 15 * FRAME_RATE][["id", "frame", "x", "y"]], FRAME_RATE
    )
    density = pedpy.compute_classic_density(traj_data=late, measurement_area=area).density.mean()
    speeds = pedpy.compute_individual_speed(traj_data=late, frame_step=5).merge(late.data, on=["id", "frame"])
    return density, speeds[speeds.x.between(55, 65)].speed.mean()


def weidmann(density: float) -> float:
    return 1.34 * (1 - math.exp(-1.913 * (1 / density - 1 / 5.4)))


def speed_against_density(cmm: str, axes: plt.Axes) -> None:
    print("| density, /m² | Weidmann, m/s | cmm | JuPedSim |\n|---|---|---|---|")
    measured = []
    for density in DENSITIES:
        case = Case("speed-density", shapely.box(0, 0, 160, 4).wkt, (159, 0, 160, 4), {"population.0.density": density})
        ours = run_cmm(cmm, case, 0)
        measured.append([density_and_speed(tracks) for tracks in (ours, run_jupedsim(case, ours, 40))])
        cells = [f"{speed:.2f} ({speed - weidmann(found):+.2f})" for found, speed in measured[-1]]
        print(f"| {density} | {weidmann(density):.2f} | {' | '.join(cells)} |", flush=True)
    densities = [step / 20 for step in range(8, 66)]
    curve = [weidmann(density) for density in densities]
    band = [speed - 0.15 for speed in curve], [speed + 0.15 for speed in curve]
    axes.fill_between(densities, *band, color="0.88", label="Weidmann ± 0.15")
    for name, points in zip(("cmm", "JuPedSim"), zip(*measured, strict=True), strict=True):
        axes.plot(*zip(*points, strict=True), "o-", label=name)
    axes.set(xlabel="persons / m²", ylabel="m / s", title="Speed against density", ylim=0)


def flow_against_width(cmm: str, axes: plt.Axes) -> None:
    print("\n| width, m | cmm, persons/(m·s) | JuPedSim |\n|---|---|---|")
    measured = []
    for width in WIDTHS:
        low, high = 5 - width / 2, 5 + width / 2
        level = shapely.union_all([shapely.box(*box) for box in ((0, 0, 12, 10), (12, low, 13, high), (13, 0, 18, 10))])
        case, line = Case("bottleneck", level.wkt, (17, 0, 18, 10), {}), [(12.5, low), (12.5, high)]
        ours = [run_cmm(cmm, case, seed) for seed in range(SEEDS)]
        theirs = [run_jupedsim(case, ours[0], 60)]
        measured.append([sum(flow(tracks, line)[0] for tracks in runs) / len(runs) for runs in (ours, theirs)])
        print(f"| {width} | {measured[-1][0] / width:.2f} | {measured[-1][1] / width:.2f} |", flush=True)
    band = [1.3 * width for width in WIDTHS], [2.3 * width for width in WIDTHS]
    axes.fill_between(WIDTHS, *band, color="0.88", label="1.3 to 2.3 / (m·s)")
    for name, flows in zip(("cmm", "JuPedSim"), zip(*measured, strict=True), strict=True):
        axes.plot(WIDTHS, flows, "o-", label=name)
    axes.set(xlabel="width, m", ylabel="persons / s", title="Flow through a bottleneck", ylim=0)


def filmed_bottleneck(cmm: str, corpus: Path, axes: plt.Axes) -> None:
    film = pedpy.load_trajectory(trajectory_file=corpus / "experiments" / "040_c_56_h-.txt")
    first = film.data.sort_values("frame").groupby("id").first()
    # The film tracks heads, which can be nearer to the wall than a body's centre.
    starts = [[x, max(y, RADIUS + 0.01)] for x, y in zip(first.x, first.y, strict=True)]
    population = f"[{{ positions = {starts}, exits = [[-2.8, -4, 2.8, -3]] }}]"
    case, line = Case("bottleneck", FILMED_LEVEL, (-2.8, -4, 2.8, -3), {}), [(-0.4, 0.0), (0.4, 0.0)]
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder) / "film"
        scenario.with_suffix(".toml").write_text(f'wkt = "{FILMED_LEVEL}"\nseconds = 300\npopulation = {population}\n')
        ours = [run_cmm(cmm, Case(str(scenario), case.level, case.exit, {}), seed) for seed in range(SEEDS)]
    print("\n| filmed bottleneck | persons/s | crossed |\n|---|---|---|")
    for name, runs, colour in (
        ("film", [film], "0.3"),
        ("cmm", ours, "C0"),
        ("JuPedSim", [run_jupedsim(case, ours[0], 110)], "C1"),
    ):
        flows = [flow(tracks, line) for tracks in runs]
        print(f"| {name} | {sum(value for value, _ in flows) / len(flows):.2f} | {min(count for _, count in flows)} |")
        counts = pedpy.compute_n_t(traj_data=runs[0], measurement_line=pedpy.MeasurementLine(line))[0]
        axes.plot(counts.time, counts.cumulative_pedestrians, color=colour, label=name)
    axes.set(xlabel="seconds", ylabel="persons through", title="The filmed 0.5 m bottleneck", xlim=(0, 110))


def main() -> None:
    cmm, corpus, out = sys.argv[1], Path(sys.argv[3]), Path(sys.argv[4])
    films = Films(sys.argv[2], corpus / "experiments" / "runs.json")
    print_errors(films)
    draw_trails(films, corpus / "experiments", out / "trails.png")
    figure, charts = plt.subplots(1, 3, figsize=(13, 3.8), layout="constrained")
    speed_against_density(cmm, charts[0])
    flow_against_width(cmm, charts[1])
    filmed_bottleneck(cmm, corpus, charts[2])
    for axes in charts:
        axes.legend()
    figure.savefig(out / "validation.png", dpi=100)


if __name__ == "__main__":
    main()
