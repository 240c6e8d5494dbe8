"""One run of a scenario or a crowd, and its trajectories."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._native import Crowd, Error, Scenario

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
    """`report` is what `cmm sim --json` prints, and `figures` are its numbers by name, such as "door.flow"."""

    report: dict[str, Any]
    figures: dict[str, float]
    trajectories: Trajectories


def _check_every(every: int | None) -> None:
    if every is not None and every < 1:
        raise Error(f"`every` must be at least 1, not {every}")


def run(scenario: Scenario, *, every: int | None = 1) -> Run:
    """Runs a scenario to its end. It keeps the positions of every so many steps, or with None of none."""
    _check_every(every)
    report, figures, ids, frames, positions = scenario._run(every)
    return Run(
        json.loads(report), dict(figures), Trajectories(ids, frames, positions, 1 / (scenario.dt * (every or 1)))
    )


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
