import tempfile
from functools import cache
from pathlib import Path

import command_line
from listing import Listing

from .changes import Changes


@cache
def listing_through(script: str) -> Listing:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "cmm"
        program.write_text(script.replace("CMM", str(command_line.build())), encoding="utf-8")
        program.chmod(0o755)
        return command_line.listing(program, set(), ("view",)) | command_line.listing(program, set(), ("generate",))


class CommandLine(Changes):
    """The real command, behind a script that can refuse an argument or rewrite the help."""

    source = """#!/bin/bash
        set -o pipefail
        case "$2" in REFUSED) exit 2 ;; esac
        'CMM' "$@" | sed 's/^$//'
    """

    def listing_of(self, source: str) -> Listing:
        return listing_through(source)

    def test_a_flag_that_goes_is_a_break(self) -> None:
        self.assert_breaks("s/^$//", "/--seed/d", "cmm generate --seed")
        self.assert_breaks("s/^$//", "s/-o, --output/    --output/", "cmm generate -o")

    def test_a_value_that_goes_is_a_break(self) -> None:
        self.assert_breaks("REFUSED", "--seed=0", "cmm generate --seed accepts 0")
        self.assert_breaks("REFUSED", "--port=65535", "cmm view --port accepts 65535")
        self.assert_breaks("s/^$//", "s/, village//", "accepts village")

    def test_a_flag_that_becomes_necessary_is_a_break(self) -> None:
        self.assert_breaks("s/^$//", "/^Usage/s/$/ --seed <K>/", "cmm generate requires --seed")

    def test_additions_and_new_wording_pass(self) -> None:
        self.assert_passes("s/^$//", r"s/^Options:/&\n      --more  Do more/; s/<K>/<SEED>/")
