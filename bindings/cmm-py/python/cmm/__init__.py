"""Corridor maps, paths for any radius, and large crowds. Long calls release the GIL."""

from ._levels import bake
from ._native import Crowd, Error, Map, NoPath, Planner, Scenario, bake_triangles
from ._runs import Run, Trajectories, record, run, vary
from ._sweeps import sweep

__all__ = [
    "Crowd",
    "Error",
    "Map",
    "NoPath",
    "Planner",
    "Run",
    "Scenario",
    "Trajectories",
    "bake",
    "bake_triangles",
    "record",
    "run",
    "sweep",
    "vary",
]
