"""How many processors this process may use. In a container, that is often fewer than it can see."""

import math
import os
from contextlib import suppress
from pathlib import Path


def count_processors(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    visible = os.process_cpu_count() or 1
    # Versions 2 and 1 of cgroups. Without a quota the first says "max" and the second -1.
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = (int(word) for name in names for word in (cgroup / name).read_text().split())
            if quota > 0:
                return min(visible, math.ceil(quota / period))
    return visible
