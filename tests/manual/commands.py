#!/usr/bin/env python3
"""Runs the manual's commands, scenarios and tables in a scratch folder, with debug builds of `cmm`, `rts` and `verify`.

Snippets in a programming language are run by that language's tests, which OTHER_TESTS names.
"""

import functools
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug"
OTHER_TESTS = {
    "rust": "tests/manual/snippets.rs",
    "js": "bindings/cmm-js/tests/node.test.js",
    "python": "bindings/cmm-py/tests/test_manual.py",
}
# Commands that would take minutes to repeat. For each: the script of CI that runs or builds the same, and its words.
RUN_BY_CI = {
    "cargo test": (".ci/run", "\ncargo test\n"),
    "cargo install --locked --path cmm-cli": (".ci/run", "\ncargo test\n"),
    "cargo run --release --manifest-path benches/peers/Cargo.toml --bin bake": (".ci/run", " benches/peers "),
    "compatibility/check.py": (".ci/run", "compatibility/check.py\n"),
    "python3 -m unittest discover -s compatibility": (".ci/run", "--start-directory compatibility"),
    'pip install "./bindings/cmm-py[pedpy,dask]"': ("bindings/cmm-py/tests/run", "maturin build"),
}
# Other commands are run with these changes, which keep them quick and inside the scratch folder.
CHANGES = {
    "cargo run --release -- ": "cmm ",
    "cargo run --release -p rts -- ": "rts ",
    "cargo run --release -p cmm-validation --bin verify -- ": "verify ",
    "compatibility/check.py --record": "compatibility/check.py --record --only c",
    "bindings/cmm-capi/install ": "CARGO_PROFILE_DEV_OPT_LEVEL=0 PROFILE=dev bindings/cmm-capi/install ",
    "~/.local": "$PWD/local",
    "data/studies/square.toml": "data/studies/square.toml --seconds 20",
}
# Flags in the prose that belong to other programs.
OTHER_FLAGS = {"--release"}


def check_viewer(command: str, folder: Path) -> None:
    """It runs until it is stopped, so ask it for its page."""
    with subprocess.Popen(command.split(), cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<canvas" in opener.open(server.stdout.readline().strip()).read()
        finally:
            server.terminate()


def run_commands(block: str, folder: Path) -> None:
    script = []
    for line in block.splitlines():
        command = line.split(" #")[0].strip()
        if command in RUN_BY_CI:
            ci_script, words = RUN_BY_CI[command]
            assert words in (ROOT / ci_script).read_text(), f"{ci_script} no longer runs {command}"
            continue
        for old, new in CHANGES.items():
            command = command.replace(old, new)
        script.append(command)
    viewers = [command for command in script if command.startswith("cmm view ")]
    others = "\n".join(command for command in script if command not in viewers)
    subprocess.run(["bash", "-euc", others], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for command in viewers:
        check_viewer(command, folder)


def check_toml(block: str, folder: Path) -> None:
    settings = tomllib.loads(block)
    if "population" in settings:
        (folder / "snippet.toml").write_text(block)
        run_commands("cmm sim snippet.toml", folder)
        return
    for crate, dependency in settings.items():
        manifest = ROOT / dependency["path"].removeprefix("path/to/cmm/") / "Cargo.toml"
        assert tomllib.loads(manifest.read_text())["package"]["name"] == crate


def check_demand(block: str, folder: Path) -> None:
    shutil.copytree(ROOT / "data/studies", folder / "studies")
    (folder / "studies/square.csv").write_text(block)
    run_commands("cmm sim studies/square.toml --seconds 1", folder)


@functools.cache
def flags_of(*command: str) -> frozenset[str]:
    """With those of its subcommands."""
    text = subprocess.run(["cmm", *command, "--help"], check=True, capture_output=True, text=True).stdout
    listed = re.search(r"^Commands:\n(.*?)\n\n", text, re.DOTALL | re.MULTILINE)
    subcommands = re.findall(r"^  (?!help)(\w+)", listed[1], re.MULTILINE) if listed else []
    return frozenset(re.findall(r"--[\w-]+", text)).union(*(flags_of(*command, name) for name in subcommands))


def check_mentions(page: Path, prose: str) -> None:
    """Each subcommand and flag of `cmm` that the prose names must exist."""
    for mention, subcommand in re.findall(r"`((?:cmm ([a-z]+)|--)[^`]*)`", prose):
        known = flags_of(subcommand) if subcommand else flags_of() | OTHER_FLAGS
        unknown = set(re.findall(r"--[\w-]+", mention)) - known
        assert not unknown, f"{page.name} names {unknown}, in {mention}"


def check_page(page: Path, folder: Path) -> None:
    text = page.read_text()
    checks = {"sh": run_commands, "toml": check_toml, "csv": check_demand}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language in checks:
            checks[language](block, folder)
        elif language != "text":
            assert (ROOT / OTHER_TESTS[language]).exists()
    check_mentions(page, re.sub(r"^```.*?^```", "", text, flags=re.DOTALL | re.MULTILINE))
    for example in re.findall(r"`cargo run --example (\w+)`", text):
        run_commands(f"{BUILT}/examples/{example}", folder)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name} links to {path}, which is missing"
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        assert not anchor or anchor in anchors, f"{page.name} links to {path}#{anchor}, which is missing"


def main() -> None:
    os.environ["PATH"] = f"{BUILT}{os.pathsep}{os.environ['PATH']}"
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        print(page.name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for name in ["bindings", "data"]:
                (Path(folder) / name).symlink_to(ROOT / name)
            shutil.copytree(ROOT / "compatibility", Path(folder) / "compatibility")
            check_page(page, Path(folder))


if __name__ == "__main__":
    main()
