"""Runs builds through one launcher on a fixed set of cores, and measures them."""
import json
import os
import shutil
import socket
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Compile:
    folder: Path
    arguments: list


@dataclass
class Cost:
    wall: float
    cpu: float


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Launcher:
    """One of plain, ccache, sccache and nvcc-lite, with a cache and a server of its own."""

    def __init__(self, name, folder, jobs):
        self.name, self.folder, self.jobs = name, folder, jobs
        self.prefix = [] if name == "plain" else [shutil.which(name)]
        self.environment = {key: value for key, value in os.environ.items()
                            if not key.startswith(("CCACHE_", "SCCACHE_", "NVCC_LITE_"))}
        cache = str(folder / "cache")
        self.environment.update(
            CCACHE_DIR=cache, SCCACHE_DIR=cache, NVCC_LITE_DIR=cache, NVCC_LITE_JOBS=str(jobs),
            SCCACHE_SERVER_PORT=str(free_port()))

    def command(self, *words):
        return subprocess.run(self.prefix + list(words), env=self.environment, check=False,
                              capture_output=True, text=True).stdout

    def status(self):
        return json.loads(self.command("status", "--json"))

    def stop(self):
        if self.name in ("sccache", "nvcc-lite"):
            self.command("--stop-server" if self.name == "sccache" else "stop")

    def _daemon_cpu(self):
        """The daemon's own time and that of its finished steps."""
        pid = self.status().get("pid") if self.name == "nvcc-lite" else None
        if pid is None:
            return 0.0
        fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def run(self, unit):
        started = time.perf_counter()
        with subprocess.Popen(self.prefix + unit.arguments, cwd=unit.folder, env=self.environment,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            errors = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = status
        if status != 0:
            raise RuntimeError(f"{self.name}: {' '.join(unit.arguments)}\n{errors.decode()}")
        return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)

    def build(self, units):
        """The CPU time leaves out sccache's server, so it is not used for sccache."""
        before = self._daemon_cpu()
        started = time.perf_counter()
        with ThreadPoolExecutor(self.jobs) as pool:
            costs = list(pool.map(self.run, units))
        wall = time.perf_counter() - started
        return Cost(wall, sum(cost.cpu for cost in costs) + self._daemon_cpu() - before)

    def median_hit(self, units, repeats):
        return statistics.mean(statistics.median(self.run(unit).wall for _ in range(repeats))
                               for unit in units)


class Cores:
    """Lends cores to trials, so that on a large machine they run side by side and apart."""

    def __init__(self):
        def siblings(core):
            path = Path(f"/sys/devices/system/cpu/cpu{core}/topology/core_id")
            return (int(path.read_text()) if path.exists() else core, core)

        self.free = sorted(os.sched_getaffinity(0), key=siblings)
        self.count = len(self.free)
        self.changed = threading.Condition()

    def start(self, teams, each, trial):
        """Calls `trial` with a set of `each` cores for as many of the teams as the machine fits."""
        each = min(each, self.count)
        wanted = min(teams, self.count // each) * each
        with self.changed:
            self.changed.wait_for(lambda: len(self.free) >= wanted)
            taken, self.free = self.free[:wanted], self.free[wanted:]

        def borrowing():
            try:
                trial([taken[first:first + each] for first in range(0, wanted, each)])
            finally:
                with self.changed:
                    self.free += taken
                    self.changed.notify_all()

        thread = threading.Thread(target=borrowing)
        thread.start()
        return thread


def in_step(runs, core_sets):
    """Advances every generator by one value at a time, each on its own cores, and yields the values.

    A machine's speed drifts with its load and over time, so figures that are compared have to be
    taken together. Runs that share a set of cores take turns.
    """
    turns = [threading.Lock() for _ in core_sets]

    def advance(number):
        place = number % len(core_sets)
        with turns[place]:
            os.sched_setaffinity(0, core_sets[place])  # This thread, and all that it starts.
            return next(runs[number], None)

    with ThreadPoolExecutor(len(runs)) as pool:
        while any(values := list(pool.map(advance, range(len(runs))))):
            yield values
