"""A surface as a set of lines, and what breaks a program that was written against one.

Most lines offer something, and must stay. A line `OWNER requires THING` asks something of the program instead:
it may go, but an owner that has been released may not gain one.
"""

from pathlib import Path

Listing = set[str]

ROOT = Path(__file__).resolve().parent.parent
RELEASED = ROOT / "compatibility" / "released"
REQUIRES = " requires "


def breaks(released: Listing, current: Listing) -> list[str]:
    gone = [f"gone or changed: {line}" for line in released - current if REQUIRES not in line]
    demands = [line for line in current - released if REQUIRES in line and line.split(REQUIRES)[0] in released]
    return sorted(gone + [f"newly required: {line}" for line in demands])


def read(path: Path) -> Listing:
    return set(path.read_text(encoding="utf-8").splitlines())


def write(path: Path, listing: Listing) -> None:
    path.write_text("".join(f"{line}\n" for line in sorted(listing)), encoding="utf-8")
