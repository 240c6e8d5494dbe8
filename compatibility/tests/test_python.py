import json

import python_names
from listing import Listing

from .changes import Changes


class Python(Changes):
    source = json.dumps(python_names.sources(python_names.PACKAGE))

    def listing_of(self, source: str) -> Listing:
        return python_names.listing(json.loads(source))

    def test_a_name_that_goes_is_a_break(self) -> None:
        self.assert_breaks("from ._sweeps import sweep", "", "cmm.sweep")
        self.assert_breaks("def roam(", "def wander(", "cmm.Crowd.roam")
        self.assert_breaks("frame_rate: float", "rate: float", "cmm.Trajectories.frame_rate")
        self.assert_breaks("class NoPath(Error)", "class NoPath(Exception)", "cmm.NoPath is a Error")

    def test_a_changed_signature_is_a_break(self) -> None:
        self.assert_breaks("steps: int = 1", "count: int = 1", "takes steps by name")
        self.assert_breaks("steps: int = 1", "*, steps: int = 1", "takes steps at 2")
        self.assert_breaks("steps: int = 1", "steps: int = 2", "has steps = 1")
        self.assert_breaks("steps: int = 1", "steps: int = 1, *, more: int", "requires more")
        self.assert_breaks(r", \"orca\"", "", "takes model as 'orca'")
        self.assert_breaks("def area(self) -> float", "def area(self) -> int", "cmm.Map.area")

    def test_additions_and_private_changes_pass(self) -> None:
        self.assert_passes("steps: int = 1", "steps: int | None = 1, more: int = 0")
        self.assert_passes("def prepare(self, radius: float)", "def prepare(self, radius: float = 0.0)")
        self.assert_passes(r"\"orca\"", r"\"orca\", \"other\"")
        self.assert_passes("_with_toml", "_with_text")
        self.assert_passes("_Numbers", "_Floats")
