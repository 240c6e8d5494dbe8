"""Rustdoc's JSON description of the library crates, and their manifests."""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from listing import ROOT

Json = Any

LIBRARIES = ["cmm-map", "cmm-build", "cmm-levels", "cmm-query", "cmm-crowd", "cmm-game", "cmm-study"]
WORKSPACE = ROOT / "Cargo.toml"
BEVY = ROOT / "bindings" / "cmm-bevy" / "Cargo.toml"
RUSTDOC = Path(__file__).resolve().parent / "rustdoc"
# The private items are for the scenario's keys.
JSON_FLAGS = "-Z unstable-options --output-format json --document-private-items --cap-lints allow"


class Crate:
    def __init__(self, path: Path) -> None:
        document = json.loads(path.read_text(encoding="utf-8"))
        self.index: Json = document["index"]
        self.paths: Json = document["paths"]
        self.root: Json = self.index[str(document["root"])]
        self.name: str = self.root["name"]

    def items(self, ids: list[int | None]) -> Iterator[Json]:
        """Those that the documentation hides are left out."""
        return (self.index[str(id)] for id in ids if str(id) in self.index)


def variant_of(tagged: Json) -> tuple[str, Json]:
    """The name and the content of one of rustdoc's enums."""
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))


@cache
def metadata(manifest: Path) -> Json:
    command = ["cargo", "metadata", "--no-deps", "--format-version=1", f"--manifest-path={manifest}"]
    return json.loads(subprocess.check_output(command))


def document(manifest: Path, packages: list[str], *flags: str) -> list[Crate]:
    command = ["cargo", "doc", "--quiet", "--locked", "--no-deps", "--lib", f"--manifest-path={manifest}", *flags]
    settings = {"RUSTDOC": str(RUSTDOC), "RUSTDOCFLAGS": JSON_FLAGS}
    subprocess.run(command + [f"--package={name}" for name in packages], env=os.environ | settings, check=True)
    folder = Path(metadata(manifest)["target_directory"]) / "doc"
    return [Crate(folder / f"{name.replace('-', '_')}.json") for name in packages]


@cache
def libraries() -> list[Crate]:
    return document(WORKSPACE, LIBRARIES, "--all-features")


def bevy() -> list[Crate]:
    return document(BEVY, ["cmm-bevy"])


def packages() -> list[Json]:
    every = metadata(WORKSPACE)["packages"] + metadata(BEVY)["packages"]
    return [package for package in every if package["name"] in [*LIBRARIES, "cmm-bevy"]]
