"""The commands and flags that `--help` shows, and the values that each flag accepts when it is tried."""

import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from crates import WORKSPACE, metadata
from listing import Listing

# One of each form that a value has. A negative number often parses and is refused later, so it is tried only
# where the help names one.
SAMPLES = ["0", "1", "0.5", "1000", "1,2", "-1,-2", "1,2,3", "1,2,3,4", "1,2,3,4,5", "1,2,3,4,5,6", "a=1", "a=1,2"]
LEVEL_EXTENSIONS = "geojson json wkt map mesh osm pbf tmx tmj ldtk svg dxf png pgm yaml obj gltf glb".split()
ANY_TEXT = "any-text"
TOO_LARGE = "4000000000"


@cache
def build() -> Path:
    # With the tests' own features, so that nothing that they built is built again.
    command = ["cargo", "test", "--quiet", "--locked", "--no-run", "--test=cli", f"--manifest-path={WORKSPACE}"]
    subprocess.run(command, check=True)
    return Path(metadata(WORKSPACE)["target_directory"]) / "debug" / "cmm"


def listing(program: Path, released: Listing, words: tuple[str, ...] = ()) -> Listing:
    command = Command(program, words, released)
    lines = set(command.lines())
    for entry in command.section("Commands"):
        if (name := entry.split()[0]) != "help":
            lines |= listing(program, released, (*words, name))
    return lines


class Command:
    def __init__(self, program: Path, words: tuple[str, ...], released: Listing) -> None:
        self.invocation = [str(program), *words]
        self.name = " ".join(["cmm", *words])
        self.released = released
        self.help = subprocess.check_output([*self.invocation, "-h"], text=True)

    def section(self, title: str) -> list[str]:
        found = re.search(rf"^{title}:\n((?:.+\n)+)", self.help, re.MULTILINE)
        return re.findall(r"^  (\S.*)", found[1], re.MULTILINE) if found else []

    def lines(self) -> Iterator[str]:
        yield self.name
        usage = re.findall(r"^Usage: (.*)", self.help, re.MULTILINE)[0]
        yield from (f"{self.name} requires {flag}" for flag in re.findall(r"(?<= )--[\w-]+", usage))
        for position, entry in enumerate(self.section("Arguments"), 1):
            argument = f"argument {position}"
            yield f"{self.name} {argument}"
            if entry.startswith("<"):
                yield f"{self.name} requires {argument}"
            if entry.split()[0].endswith("..."):
                yield f"{self.name} {argument} repeats"
            yield from (f"{self.name} {argument} accepts {value}" for value in listed("possible values", entry))
        # A description may be on the flag's line or the next.
        for entry in re.findall(r"^ {2,6}(-.*(?:\n {10,}.*)*)", self.help, re.MULTILINE):
            yield from self.flag(entry)

    def flag(self, entry: str) -> Iterator[str]:
        syntax = re.split(r"  |\n", entry)[0]
        value_name = re.search(r"<(.*)>", syntax)
        for flag in re.findall(r"(?:^|, )(--?[\w-]+)", syntax) + listed("alias(?:es)?", entry):
            owner = f"{self.name} {flag}"
            yield owner
            if value_name is None or "[" in syntax.split("<")[0]:
                yield f"{owner} stands alone"
            if value_name:
                yield from (f"{owner} defaults to {value}" for value in re.findall(r"\[default: ([^] ]+)\]", entry))
                hints = listed("possible values", entry) + re.findall(r"[a-z]+", value_name[1])
                hints += re.findall(r" (-\d+)", entry)
                hints += LEVEL_EXTENSIONS if value_name[1] == "EXT" else []
                yield from (f"{owner} accepts {value}" for value in self.accepted(flag, hints))

    def accepted(self, flag: str, hints: list[str]) -> list[str]:
        prefix = f"{self.name} {flag} accepts "
        earlier = [line.removeprefix(prefix) for line in self.released if line.startswith(prefix)]
        if self.refusal(flag, ANY_TEXT) is None:
            return [ANY_TEXT, *earlier]
        ends = re.findall(r"is not in (\d*)\.\.=?(\d*)", self.refusal(flag, TOO_LARGE) or "")
        candidates = {*SAMPLES, *hints, *earlier, *(end for pair in ends for end in pair if end)}
        return [value for value in candidates if self.refusal(flag, value) is None]

    def refusal(self, flag: str, value: str) -> str | None:
        """Values are parsed in order, so the help that follows one ends the run before it does any work."""
        done = subprocess.run([*self.invocation, f"{flag}={value}", "-h"], capture_output=True, text=True)
        return done.stderr if done.returncode else None


def listed(label: str, entry: str) -> list[str]:
    return [value for values in re.findall(rf"\[{label}: ([^]]*)\]", entry) for value in values.split(", ")]
