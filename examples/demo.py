"""Run the examples on .npy data on every backend, and print one table."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

BACKENDS = ("reference", "cpu", "spirv", "nvvm")
UNSUPPORTED, NO_DEVICE = 3, 4


def write_arguments(folder: Path, count: int) -> dict[str, list[str]]:
    """Save random inputs, and return each example's arguments."""
    generator = np.random.default_rng(0)
    x, b, data = (str(folder / f"{name}.npy") for name in ("x", "b", "bytes"))
    np.save(x, generator.standard_normal(count, dtype=np.float32))
    np.save(b, generator.standard_normal(count, dtype=np.float32))
    np.save(data, generator.integers(0, 256, count, dtype=np.uint8))
    return {
        "relu": ["1.5", x, b, f"zeros:{count}"],
        "sum": [x],
        "histogram": [data],
        "shuffle": [x, f"zeros:{count}"],
    }


def run(tool: Path, example: str, backend: str, values: list[str], report: Path) -> list[str]:
    """Return the device, the time and the output hash, or why there are none."""
    program = Path(__file__).parent / f"{example}.mlir"
    command = [str(tool), str(program), "--backend", backend, "--report", str(report)]
    command += ["--repeat", "1" if backend == "reference" else "10"]
    command += [f"--arg={value}" for value in values]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode == NO_DEVICE and "NoDevice" in finished.stderr:
        return ["absent", "", ""]
    if finished.returncode == UNSUPPORTED:
        return ["UnsupportedByBackend", "", ""]
    if finished.returncode != 0:
        sys.exit(f"{example} failed on {backend}:\n{finished.stderr}")
    facts = json.loads(report.read_text(encoding="utf-8"))
    return [facts["device"], f"{facts['median_ms']:.3f}", facts["outputs_sha256"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="where vyre-run is")
    parser.add_argument("--count", type=int, default=1_000_003, help="elements in each array")
    options = parser.parse_args()

    rows = [["Example", "Backend", "Device", "ms", "Output SHA-256", "Reference's bytes"]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for example, values in write_arguments(folder, options.count).items():
            outcomes = {
                backend: run(options.bin / "vyre-run", example, backend, values, folder / "report")
                for backend in BACKENDS
            }
            for backend, (device, time, digest) in outcomes.items():
                agreement = "yes" if digest == outcomes["reference"][2] else "NO"
                compared = digest and backend != "reference"
                rows.append(
                    [example, backend, device, time, digest[:16], agreement if compared else ""]
                )

    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    sys.exit(any(row[-1] == "NO" for row in rows))


if __name__ == "__main__":
    main()
