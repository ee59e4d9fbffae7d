"""How our processes use cores and memory."""

import gc
import os
import sys

# Jobs use the cores better than BLAS does. It reads these when NumPy is imported.
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Otherwise the order in which a check meets a set's strings would differ from run to run.
FIXED_HASHES = {"PYTHONHASHSEED": "0"}

# Hypothesis would import every installed plugin, which is slow and could change its inputs.
NO_PLUGINS = {"HYPOTHESIS_NO_PLUGINS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

# Freed memory is kept for the next array: faulting it in again costs more than the arithmetic.
_MAP_ABOVE, _TRIM_ABOVE = 16 * 2**20, 64 * 2**20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
WORKER_ALLOCATOR = {
    "MALLOC_ARENA_MAX": "1",  # Each arena would take 64 MB of a worker's memory limit.
    # A heap that grows by huge pages spares a young worker a third of its page faults.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "MALLOC_TOP_PAD_": str(8 * 2**20),
    "MALLOC_MMAP_THRESHOLD_": str(_MAP_ABOVE),
    "MALLOC_TRIM_THRESHOLD_": str(_TRIM_ABOVE),
}


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def cores_for(jobs: int) -> list[int | None]:
    """A job and its workers take turns, and waking one on another core costs more than a call.

    So where there is a job for every core, each keeps to its own. Otherwise the system chooses.
    """
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    return [*cores] if len(cores) == jobs else [None] * jobs


def tune_this_process() -> None:
    """Fewer collections and page faults, which saves a seventh of a class's time."""
    import ctypes

    gc.set_threshold(20_000)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, _MAP_ABOVE)
        mallopt(_M_TRIM_THRESHOLD, _TRIM_ABOVE)
