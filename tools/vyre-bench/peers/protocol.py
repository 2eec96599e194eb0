"""What every peer is given, what it returns, and how it is timed."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vyre-bench"


class AbsentError(Exception):
    """This machine lacks something that a peer needs."""


@dataclass(frozen=True)
class Settings:
    device: str
    threads: int
    runs: int
    settle_ms: float
    scale: float


@dataclass
class Run:
    """A peer that has run once, and has left its answer in the outputs."""

    # Each does the work and waits for it. The fastest counts.
    ways: list[Callable[[], object]]
    remark: str | None = None

    def measure_ms(self, settings: Settings) -> float:
        return min(measure_ms(way, settings) for way in self.ways)


def measure_ms(run: Callable[[], object], settings: Settings) -> float:
    """The median time, found in the same way as for vyre's own entries."""
    settled = time.perf_counter() + settings.settle_ms / 1000
    while time.perf_counter() < settled:
        run()
    warm_ups = 3
    times = []
    for _ in range(warm_ups + settings.runs):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[warm_ups:])
