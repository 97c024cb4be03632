"""The agents under test come from npm, never from the machine's PATH."""

import json
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


@dataclass
class Package:
    name: str
    command: str
    # A version, a tag, or a folder that npm has installed the package in.
    wanted: str
    cache: Path

    @cached_property
    def program(self) -> Path:
        given = "/" in self.wanted
        folder = Path(self.wanted) if given else self.cache / f"{self.command}-{self.wanted}"
        program = folder.absolute() / "node_modules/.bin" / self.command
        is_tag = not self.wanted[0].isdigit()
        if not given and (is_tag or not program.exists()):
            install = ["npm", "install", "--no-audit", "--no-fund", "--loglevel=error"]
            subprocess.run([*install, "--prefix", folder, f"{self.name}@{self.wanted}"], check=True)
        manifest = json.loads((folder / "node_modules" / self.name / "package.json").read_text())
        print(f"using {self.name} {manifest['version']}", flush=True)
        return program.resolve(strict=True)
