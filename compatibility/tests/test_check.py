import contextlib
import io
import tempfile
import unittest
from pathlib import Path
from unittest.mock import patch

import check
import listing
from listing import Listing


def run(released: Listing, current: Listing, *flags: str) -> tuple[object, Listing]:
    """The exit status, and the released listing afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sample.txt"
        listing.write(path, released)
        with (
            patch.multiple(check, RELEASED=path.parent, SURFACES={"sample": lambda _: current}),
            patch("sys.argv", ["check.py", *flags]),
            patch("sys.exit") as exit,
            contextlib.redirect_stdout(io.StringIO()),
        ):
            check.main()
        return exit.call_args.args[0], listing.read(path)


class Check(unittest.TestCase):
    def test_only_a_release_records_additions(self) -> None:
        self.assertEqual(run({"a"}, {"a", "b"}), (0, {"a"}))
        self.assertEqual(run({"a"}, {"a", "b"}, "--record"), (0, {"a", "b"}))

    def test_a_break_fails_and_cannot_be_recorded(self) -> None:
        self.assertEqual(run({"a"}, {"b"}), (1, {"a"}))
        self.assertEqual(run({"a"}, {"b"}, "--record"), (1, {"a"}))

    def test_an_empty_listing_fails(self) -> None:
        self.assertEqual(run(set(), {"a"}), (1, set()))
