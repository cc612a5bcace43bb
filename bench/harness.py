"""What the benchmark drivers share: running gamesh and its peers as processes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
Record = dict[str, Any]  # One line of JSON.


class Outcome(NamedTuple):
    """The wall time of a whole process, and the lines that it printed."""

    seconds: float
    lines: list[bytes]

    def last(self, kind: str) -> Record:
        """Return the last result of a kind."""
        opening = f'{{"kind":"{kind}"'.encode()
        return json.loads(next(line for line in reversed(self.lines) if line.startswith(opening)))


def gamesh(binary: str, script: str, params: Mapping[str, int] | None = None) -> Outcome:
    """Run a script, whose paths are relative to this folder, with some params overridden."""
    flags = [f"--set={name}={value}" for name, value in (params or {}).items()]
    command = [os.path.abspath(binary) if os.sep in binary else binary, "--json", *flags, "-"]
    began = time.perf_counter()
    done = subprocess.run(command, input=script.encode(), cwd=HERE, check=True, stdout=subprocess.PIPE)
    return Outcome(time.perf_counter() - began, done.stdout.splitlines())


def peer(program: str, *arguments: object) -> Record:
    """Run one of the peer programs, with BLAS free to use its best kernels."""
    env = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    python = os.environ.get("PEER_PYTHON", sys.executable)
    command = [python, "-B", str(HERE / program), *map(str, arguments)]
    return json.loads(subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE).stdout)
