"""What is measured. A trial drives one launcher through some builds and yields named figures."""
import json
import shlex
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from harness import Compile, free_port

PROJECT = Path(__file__).resolve().parent / "project"
WITH_KERNELS = ["cutlass_gemm", "thrust_sort", "small_kernels"]
MIXED = ["cutlass_gemm", "thrust_sort", "eigen_solve", "small_kernels", "cublas_calls"]
ARCHS = [80, 86, 89, 90]
EVERYONE = ["plain", "ccache", "sccache", "nvcc-lite"]
ALL_CORES = 4096
READY = "ready"  # Yielded after untimed work, to wait for the other launchers.


class Checkout:
    """A copy of the project, compiled with absolute paths from a build folder, as CMake does."""

    def __init__(self, folder, includes):
        self.source, self.build, self.includes = folder / "src", folder / "build", includes
        shutil.copytree(PROJECT, self.source)
        self.build.mkdir()
        time.sleep(1.1)  # The peers do not trust a file as young as the compile.

    def units(self, names, archs=ARCHS, flags=()):
        common = ["-O3", "-std=c++17", "--expt-relaxed-constexpr", *flags, *self.includes]
        common += [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
        return [Compile(self.build, [shutil.which("nvcc"), *common, "-MD", "-MF", f"{name}.d", "-c",
                                     str(self.source / f"{name}.cu"), "-o", f"{name}.o"])
                for name in names]

    def edit(self, old, new):
        """Makes the edit in every file that has the text."""
        files = [file for file in self.source.iterdir() if old in file.read_text()]
        assert files
        for file in files:
            file.write_text(file.read_text().replace(old, new, 1))
        time.sleep(1.1)

    def add_comment(self):
        self.edit("#pragma once\n", "#pragma once\n// A new comment, which moves every line.\n")


def one_arch(launcher, checkout, names, arch):
    """nvcc-lite keeps the command line and trims it; the others are given the one arch."""
    launcher.environment["NVCC_LITE_ARCHS"] = str(arch)
    cost = launcher.build(checkout.units(names, ARCHS if launcher.name == "nvcc-lite" else [arch]))
    del launcher.environment["NVCC_LITE_ARCHS"]
    return cost


def prepared(launcher, units):
    """Fills the cache, if there is one."""
    if launcher.name != "plain":
        launcher.build(units)
    return READY


def edits(launcher, checkout):
    first = checkout("first")
    yield "cold", launcher.build(first.units(MIXED)).wall
    first.edit("inline void check(", "inline int unused_helper(int x) { return 2 * x; }\n\ninline void check(")
    yield "unused helper", launcher.build(first.units(MIXED)).wall
    first.edit("host_limit = 1000", "host_limit = 2000")
    yield "host edit", launcher.build(first.units(MIXED)).wall
    first.edit("kernel_factor = 2.0F", "kernel_factor = 3.0F")
    yield "kernel edit", launcher.build(first.units(MIXED)).wall


def same_code(launcher, checkout):
    first, second = checkout("first"), checkout("second")
    yield prepared(launcher, first.units(MIXED))
    yield "one arch", one_arch(launcher, first, MIXED, 86).wall
    yield "second checkout", launcher.build(second.units(MIXED)).wall
    first.add_comment()
    yield "comment", launcher.build(first.units(MIXED)).wall


def more_archs(launcher, checkout):
    first = checkout("first")
    yield prepared(launcher, first.units(MIXED, ARCHS[:-1]))
    yield "one more arch", launcher.build(first.units(MIXED)).wall


def typo(launcher, checkout):
    first = checkout("first")
    units = first.units(["thrust_sort"])
    first.edit("host_limit = 1000", "host_limit = mistyped")
    started = time.perf_counter()
    try:
        launcher.run(units[0])
    except RuntimeError:
        yield "typo", time.perf_counter() - started


def debug_comment(launcher, checkout):
    first = checkout("first")
    yield prepared(launcher, first.units(MIXED, flags=["-g"]))
    first.add_comment()
    yield "comment with -g", launcher.build(first.units(MIXED, flags=["-g"])).wall


def optimiser_bound(launcher, checkout):
    first = checkout("first")
    units = first.units(["cutlass_gemm"])
    yield prepared(launcher, units)
    launcher.stop()  # As on a runner that has only the restored folder.
    first.edit("host_limit = 1000", "host_limit = 2000")
    yield "unit's first host edit", launcher.build(units).wall
    first.edit("host_limit = 2000", "host_limit = 3000")
    yield "unit's next host edit", launcher.build(units).wall


def cold_cpu(launcher, checkout):
    first = checkout("first")
    yield "cold CPU", launcher.build(first.units(WITH_KERNELS)).cpu
    yield "kernel-free", launcher.build(first.units(["cublas_calls"])).cpu


def trimmed(launcher, checkout):
    first = checkout("first")
    for name, arch in (("trimmed to the last", 90), ("trimmed to another", 80)):
        launcher.environment["NVCC_LITE_NAMESPACE"] = name
        yield name, one_arch(launcher, first, WITH_KERNELS, arch).wall


def fresh_runner(launcher, checkout):
    port = free_port()
    address = f"redis://127.0.0.1:{port}"
    launcher.environment.update(NVCC_LITE_REMOTE_STORAGE=address, SCCACHE_REDIS_ENDPOINT=address)
    del launcher.environment["SCCACHE_DIR"]
    with subprocess.Popen(["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""],
                          cwd=launcher.folder, stdout=subprocess.DEVNULL) as redis:
        try:
            units = checkout("first").units(MIXED)
            yield prepared(launcher, units)
            launcher.stop()
            shutil.rmtree(launcher.folder / "cache", ignore_errors=True)
            yield "fresh runner", launcher.build(units).wall
            launcher.stop()
        finally:
            redis.terminate()


def hits(launcher, checkout):
    units = checkout("first").units(["small_kernels", "thrust_sort"], [80])
    yield prepared(launcher, units)
    yield "hit", launcher.median_hit(units, 200)


def idle_cores(launcher, checkout):
    flags = ["--threads", "0"] if launcher.name == "plain" else []
    yield "idle cores", launcher.build(checkout("first").units(["thrust_sort"], flags=flags)).wall


def daemon_memory(launcher, checkout):
    first = checkout("first")
    names = [f"unit{number}/small_kernels" for number in range(1000)]
    for number, name in enumerate(names):
        (first.source / name).parent.mkdir()
        (first.build / name).parent.mkdir()
        text = (PROJECT / "small_kernels.cu").read_text() + f"// Unit {number}\n"
        (first.source / f"{name}.cu").write_text(text)
    launcher.build(first.units(names, [80], ["-I", str(first.source)]))
    yield "daemon megabytes", launcher.status()["resident_bytes"] / 1e6


def listed_commands(path):
    """Any compile_commands.json. The objects go to the launcher's own folder."""
    def redirected(entry, output):
        words = iter(entry.get("arguments") or shlex.split(entry["command"]))
        kept = []
        for word in words:
            if word in ("-o", "-MF"):
                next(words)
            else:
                kept.append(word)
        return Compile(Path(entry["directory"]), kept + ["-o", str(output)])

    def commands(launcher, _):
        units = [redirected(entry, launcher.folder / f"{number}.o")
                 for number, entry in enumerate(json.loads(path.read_text()))]
        yield "listed, cold", launcher.build(units).wall
        if launcher.name != "plain":
            yield "listed, hit", launcher.median_hit(units, 11)
    return Trial(commands, EVERYONE, 2)


@dataclass
class Trial:
    run: Callable
    launchers: list
    cores: int


# Longest first. One core makes a single unit's time its CPU time, whoever uses threads.
TRIALS = [
    Trial(edits, EVERYONE, 2),
    Trial(same_code, EVERYONE, 2),
    Trial(optimiser_bound, EVERYONE, 1),
    Trial(debug_comment, EVERYONE, 2),
    Trial(more_archs, EVERYONE, 2),
    Trial(trimmed, ["plain", "nvcc-lite"], 1),
    Trial(cold_cpu, ["plain", "nvcc-lite"], 2),
    Trial(fresh_runner, ["plain", "sccache", "nvcc-lite"], 2),
    Trial(typo, ["plain", "nvcc-lite"], 2),
    Trial(hits, ["ccache", "nvcc-lite"], 2),
    Trial(idle_cores, ["plain", "nvcc-lite"], ALL_CORES),
    Trial(daemon_memory, ["nvcc-lite"], ALL_CORES),
]
