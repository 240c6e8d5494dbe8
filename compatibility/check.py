#!/usr/bin/env python3
"""Fails if something that a released program can use has gone or changed. See docs/compatibility.md."""

import argparse
import sys
from collections.abc import Callable

import c_header
import command_line
import crates
import listing
import python_names
import rust_items
import scenario_keys
from listing import RELEASED, Listing

# Each is given the released listing, and makes the current one.
SURFACES: dict[str, Callable[[Listing], Listing]] = {
    "rust": lambda _: rust_items.listing(crates.libraries()) | rust_items.manifest_listing(crates.packages()),
    "bevy": lambda _: rust_items.listing(crates.bevy()),
    "c": lambda _: c_header.listing(c_header.HEADER.read_text(encoding="utf-8")),
    "python": lambda _: python_names.listing(python_names.sources(python_names.PACKAGE)),
    "command-line": lambda released: command_line.listing(command_line.build(), released),
    "scenario": lambda _: scenario_keys.listing(crates.libraries()),
}


def check(surface: str, is_recording: bool) -> bool:
    path = RELEASED / f"{surface}.txt"
    released = listing.read(path)
    current = SURFACES[surface](released)
    breaks = listing.breaks(released, current)
    print(f"{surface}: {len(released)} lines released, {len(current - released)} new, {len(breaks)} broken", flush=True)
    for line in breaks:
        print(f"  {line}")
    if is_recording and not breaks:
        listing.write(path, current)
    return not breaks and bool(released or is_recording)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="at a release: add what is new to the listings")
    parser.add_argument("--only", action="append", choices=SURFACES, help="one surface; may be repeated")
    arguments = parser.parse_args()
    outcomes = [check(surface, arguments.record) for surface in arguments.only or SURFACES]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
