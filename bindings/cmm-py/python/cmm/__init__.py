"""Corridor maps, paths for any radius, and large crowds. Long calls release the GIL."""

from ._levels import bake
from ._native import Crowd, Editor, Error, Map, NoPath, Planner, Scenario, Simulation, bake_triangles
from ._runs import Run, Trajectories, record, results, run, vary
from ._sweeps import sweep

__all__ = [
    "Crowd",
    "Editor",
    "Error",
    "Map",
    "NoPath",
    "Planner",
    "Run",
    "Scenario",
    "Simulation",
    "Trajectories",
    "bake",
    "bake_triangles",
    "record",
    "results",
    "run",
    "sweep",
    "vary",
]
