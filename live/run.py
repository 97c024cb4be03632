#!/usr/bin/env python3
"""Runs burgee with the real agents, from npm, against scripted models. Needs Linux, and Node 22.19 or later.

Each scenario under live/scenarios/ gets a throwaway home, a cleared environment and a tmux server of its own.
"""

import argparse
import importlib
import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

from rig import AGENTS, SCENARIOS, Options, Package, World

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "burgee/agents")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help="scenarios, files or agents, by name (default: all)")
    parser.add_argument("--burgee", type=Path, help="the binary to test (default: a debug build, made now)")
    parser.add_argument("--latest", action="store_true", help="try each agent's newest version")
    for agent in AGENTS.values():
        parser.add_argument(
            f"--{agent.name}",
            metavar="VERSION",
            help=f"a version or tag on npm, or a folder that npm installed it in (default: {agent.version})",
        )
    parser.add_argument("--cache", type=Path, default=CACHE, help="where npm installs the agents")
    parser.add_argument("--save-feed", type=Path, help="keep the widget feed of a real permission prompt")
    parser.add_argument("--list", action="store_true", help="name the scenarios and stop")
    return parser.parse_args()


def build() -> Path:
    subprocess.run(["cargo", "build", "--locked"], cwd=HERE.parent, check=True)
    return HERE.parent / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/burgee"


def packages(arguments: argparse.Namespace) -> dict[str, Package]:
    def wanted(name: str) -> str:
        return vars(arguments)[name] or ("latest" if arguments.latest else AGENTS[name].version)

    return {name: Package(it.package, name, wanted(name), arguments.cache) for name, it in AGENTS.items()}


def passes(name: str, options: Options) -> bool:
    began = time.monotonic()
    with World(options) as world:
        try:
            SCENARIOS[name](world)
        except Exception:
            print(f"FAILED {name}\n{traceback.format_exc()}\n{world.describe()}", flush=True)
            return False
    print(f"ok {name} ({time.monotonic() - began:.0f} s)", flush=True)
    return True


def main() -> int:
    arguments = parse_arguments()
    for path in sorted(HERE.glob("scenarios/*.py")):
        importlib.import_module(f"scenarios.{path.stem}")
    if arguments.list:
        print("\n".join(SCENARIOS))
        return 0
    names = [] if arguments.scenarios else list(SCENARIOS)
    for wanted in arguments.scenarios:
        found = [name for name in SCENARIOS if wanted in (name, *name.split("."))]
        names += found or sys.exit(f"there is no scenario called {wanted}; --list names them")
    options = Options(arguments.burgee or build(), packages(arguments), arguments.save_feed)
    passed = sum(passes(name, options) for name in names)
    print(f"live: {passed} passed, {len(names) - passed} failed")
    return 0 if passed == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
