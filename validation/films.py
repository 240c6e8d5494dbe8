"""Talks to the `films` program, which replays filmed experiments and runs scenarios."""

import json
import subprocess
from pathlib import Path
from typing import Any

Record = dict[str, Any]
MEASURES = ("flow", "density", "speed")
# Some of each series. The others are never fitted to, so they tell whether the model predicts.
FITTED = (
    "ao-300",
    "ao-500-400",
    "uo-050-180-180",
    "uo-300-300-300",
    "uo-180-180-070",
    "uo-300-300-200",
    "bo-360-075-075",
    "bo-360-160-160",
    "bot-360-250-250",
    "eo-240-240-240",
)


class Films:
    def __init__(self, program: str, runs: Path) -> None:
        self.process = subprocess.Popen([program, runs], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.runs = {run["name"]: run for run in json.loads(runs.read_text())}
        self.parameters = {name: (value, limits) for name, value, limits in self.answer()}

    def answer(self) -> list[Any]:
        assert self.process.stdout
        return json.loads(self.process.stdout.readline())

    def run(self, trials: list[tuple[str, Record]], with_tracks: bool = False) -> list[Record]:
        """Each trial is the name of an experiment or the path of a scenario, and the keys to set."""
        asked = [{"name": name, "settings": settings, "with_tracks": with_tracks} for name, settings in trials]
        print(json.dumps(asked), file=self.process.stdin, flush=True)
        return self.answer()

    def errors(self, name: str, measured: Record) -> list[float]:
        return [measured[key] / self.runs[name]["film"][key] - 1 for key in MEASURES]
