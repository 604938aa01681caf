"""A private copy of any git project, with the compiles that a compile_commands.json lists."""

import argparse
import json
import re
import shlex
import subprocess
import time
from pathlib import Path

from harness import Compile

# The peers do not trust a file that is as young as the compile.
SETTLING_SECONDS = 1.1


def add_project_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repository", type=Path, help="a git checkout, which is left as it is")
    parser.add_argument("commands", type=Path, help="a compile_commands.json of that checkout")


def without_outputs(words: list[str]) -> list[str]:
    flags = ("-o", "-MF")
    return [word for before, word in zip(["", *words], words) if word not in flags and before not in flags]


class Project:
    def __init__(self, repository: Path, commands: Path, folder: Path) -> None:
        self.original, self.folder = str(repository.resolve()), folder
        self.entries = json.loads(commands.read_text())
        folder.mkdir()
        self.git("clone", "-q", "--shared", self.original, ".")
        time.sleep(SETTLING_SECONDS)

    def git(self, *words: str) -> str:
        return subprocess.run(["git", *words], cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def check_out(self, commit: str) -> None:
        self.git("checkout", "-q", commit)
        time.sleep(SETTLING_SECONDS)

    def moved(self, word: str) -> str:
        """A neighbour such as CHECKOUT-deps stays where it is."""
        return re.sub(re.escape(self.original) + r"(?![\w.-])", lambda _: str(self.folder), word)

    def sources(self) -> list[Path]:
        return [Path(self.moved(str(Path(entry["directory"], entry["file"])))) for entry in self.entries]

    def units(self) -> list[Compile]:
        units = []
        for number, entry in enumerate(self.entries):
            folder = Path(self.moved(entry["directory"]))
            folder.mkdir(parents=True, exist_ok=True)
            words = without_outputs(entry.get("arguments") or shlex.split(entry["command"]))
            units.append(Compile(folder, [*map(self.moved, words), "-o", f"bench{number}.o"]))
        return units

    def surround_sources(self, before: str, after: str) -> None:
        """Replaces whatever was put around them earlier."""
        self.git("checkout", "-q", ".")
        for source in self.sources():
            source.write_bytes(before.encode() + source.read_bytes() + after.encode())
        time.sleep(SETTLING_SECONDS)
