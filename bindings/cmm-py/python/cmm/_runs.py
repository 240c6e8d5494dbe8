"""One run of a scenario or a crowd, and its trajectories."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._native import Crowd, Error, Scenario, Simulation

if TYPE_CHECKING:
    import pedpy


@dataclass(frozen=True, eq=False)
class Trajectories:
    """A row for each agent in each frame. Frames count from 0 without gaps."""

    ids: NDArray[np.int64]
    frames: NDArray[np.int64]
    positions: NDArray[np.float64]
    frame_rate: float

    def to_pedpy(self) -> "pedpy.TrajectoryData":
        """The same for PedPy, which must be installed."""
        import pandas
        import pedpy

        columns = {"id": self.ids, "frame": self.frames, "x": self.positions[:, 0], "y": self.positions[:, 1]}
        return pedpy.TrajectoryData(data=pandas.DataFrame(columns), frame_rate=self.frame_rate)


@dataclass(frozen=True, eq=False)
class Run:
    """`report` is what `cmm sim --json` prints, and `figures` are its numbers by name, such as "door.flow".

    The others are tables, as columns by name, which `pandas.DataFrame` takes.
    """

    report: dict[str, Any]
    figures: dict[str, float]
    trajectories: Trajectories
    people: dict[str, Any] = field(default_factory=dict)
    series: dict[str, Any] = field(default_factory=dict)
    squares: dict[str, Any] = field(default_factory=dict)
    populations: dict[str, Any] = field(default_factory=dict)
    exits: dict[str, Any] = field(default_factory=dict)


def _cohorts(cohorts: list[dict[str, Any]]) -> dict[str, Any]:
    columns = {key: [cohort[key] for cohort in cohorts] for key in ("name", "people", "finished")}
    for spread, part in product(("end", "time", "distance", "queuing"), ("mean", "min", "p5", "p50", "p95", "max")):
        columns[f"{spread}_{part}"] = [cohort[spread][part] if cohort[spread] else np.nan for cohort in cohorts]
    return columns


def results(simulation: Simulation) -> Run:
    """What a simulation has measured so far."""
    text, figures, frame_time = simulation._report()
    report, (people, series, squares) = json.loads(text), simulation._tables()
    trajectories = Trajectories(*simulation._frames(), 1 / frame_time)
    populations, exits = _cohorts(report["populations"]), _cohorts(report["exits"])
    return Run(report, dict(figures), trajectories, people, series, squares, populations, exits)


def _check_every(every: int | None) -> None:
    if every is not None and every < 1:
        raise Error(f"`every` must be at least 1, not {every}")


def run(scenario: Scenario, *, every: int | None = 1) -> Run:
    """Runs a scenario to its end. It keeps the positions of every so many steps, or with None of none."""
    simulation = Simulation(scenario, every=every)
    simulation.step(None)
    return results(simulation)


def record(crowd: Crowd, seconds: float, *, dt: float = 0.1, every: int = 1) -> Trajectories:
    """Steps a crowd, and keeps its positions at the start and after every so many steps."""
    _check_every(every)
    if not (dt > 0 and 0 <= seconds < np.inf):
        raise Error(f"`dt` must be above 0 and `seconds` at least 0, not {dt} and {seconds}")
    whole, rest = divmod(round(seconds / dt), every)
    frames = [crowd.positions]
    for _ in range(whole):
        crowd.step(dt, every)
        frames.append(crowd.positions)
    crowd.step(dt, rest)
    numbers = np.arange(len(frames), dtype=np.int64).repeat(len(crowd))
    return Trajectories(np.tile(crowd.ids, len(frames)), numbers, np.concatenate(frames), 1 / (dt * every))


def _toml(value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        return _toml(value.tolist())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def vary(scenario: Scenario, values: Mapping[str, object]) -> Scenario:
    """The same scenario with some values set, by keys such as "population.0.count"."""
    for key, value in values.items():
        scenario = scenario._with_toml(key, _toml(value))
    return scenario
