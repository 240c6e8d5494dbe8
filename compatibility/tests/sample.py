"""Small crates, documented as the real ones are."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from crates import JSON_FLAGS, RUSTDOC, Crate


@cache
def documented(name: str, source: str, *flags: str) -> Crate:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / f"{name}.rs"
        file.write_text(source, encoding="utf-8")
        command = [str(RUSTDOC), str(file), "--edition=2024", f"--out-dir={folder}", *JSON_FLAGS.split(), *flags]
        subprocess.run(command, check=True)
        return Crate(file.with_suffix(".json"))
