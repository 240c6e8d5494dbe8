"""What the tests of every surface share."""

import unittest

from listing import Listing, breaks


class Changes(unittest.TestCase):
    """Tries edits to the text that a surface is made from."""

    source: str

    def listing_of(self, source: str) -> Listing:
        raise NotImplementedError

    def compare(self, old: str, new: str) -> tuple[Listing, Listing]:
        self.assertIn(old, self.source)
        return self.listing_of(self.source), self.listing_of(self.source.replace(old, new))

    def assert_breaks(self, old: str, new: str, culprit: str) -> None:
        with self.subTest(old=old, new=new):
            self.assertIn(culprit, "\n".join(breaks(*self.compare(old, new))))

    def assert_passes(self, old: str, new: str) -> None:
        with self.subTest(old=old, new=new):
            self.assertEqual(breaks(*self.compare(old, new)), [])
