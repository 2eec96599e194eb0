"""Usage: run_examples.py BACKEND [SCALE]

Runs each program of examples/naive with the vyre-run on the PATH, with and
without `reassociate` and `contract`. Each must give the reference's bytes, and
with them must be lifted and named. SCALE makes the leading sizes that many
times larger.
"""

import json
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[4] / "examples" / "naive"
# The steps of these depend on each other, so their outermost loop is refused.
ITERATIVE = {"kmeans", "conjugate_gradient"}


def list_cases(scale, save):
    """Each example's name, the kinds of its patterns, and its arguments."""
    n, m, few = 4999 * scale, 37 * scale, 67 * scale
    draw = random.Random(0)

    def floats(low, high):
        return save("f", [draw.uniform(low, high) for _ in range(n)])

    def shapes(*sizes):
        return ["random:" + "x".join(map(str, size)) for size in sizes]

    days = save("i", [draw.randrange(8400, 9500) for _ in range(n)])
    # A tridiagonal matrix that is positive definite.
    rows = [[j for j in (i - 1, i, i + 1) if 0 <= j < n] for i in range(n)]
    starts = save("i", [0, *(min(3 * i + 2, 3 * n - 2) for i in range(n))])
    columns = save("i", [j for row in rows for j in row])
    values = save("d", [3.0 if i == j else -1.0 for i, row in enumerate(rows) for j in row])
    vector, matrix, row = (n,), (m, 301), (301,)
    heads, groups = (m, 4, 9), (m, 2, 9)
    return [
        ("tpch_q6", "ZipSum", [days, floats(0, 0.1), floats(1, 50), floats(1, 1000)]),
        (
            "black_scholes",
            "ZipMap",
            [floats(5, 30), floats(1, 99), floats(0.2, 9), "0.02", "0.3", *shapes(vector, vector)],
        ),
        (
            "covariance",
            "Fill ScatterMatrix Elementwise",
            shapes((n, 5), vector, (5,), (5,), (5, 5)),
        ),
        ("kmeans", "KMeans", [*shapes((n, 3), (5, 3), vector), "2"]),
        ("nbody", "Pairwise", [*shapes((few, 3), (few,)), "0.01", *shapes((few, 3))]),
        ("stencil", "Stencil", shapes(matrix, matrix)),
        ("matmul", "Matmul", shapes((m, 45), (45, 70), (m, 70))),
        ("matmul_transposed", "Matmul", shapes((m, 45), (70, 45), (m, 70))),
        ("softmax", "Softmax", shapes(matrix, matrix)),
        ("rms_norm", "RmsNorm", [*shapes(matrix, row), "0.001", *shapes(matrix)]),
        ("layer_norm", "LayerNorm", [*shapes(matrix, row, row), "0.001", *shapes(matrix)]),
        ("swiglu", "SwiGlu", shapes(matrix, matrix, matrix)),
        ("attention", "Attention", shapes(heads, groups, groups, heads)),
        ("sum", "ZipSum", shapes(vector)),
        ("dot", "Dot", shapes(vector, vector)),
        ("scan", "PrefixScan", shapes(vector, vector)),
        ("histogram", "Fill Histogram", shapes(vector, (256,))),
        ("map_chain", "Elementwise ZipMap Elementwise", ["1.5", *shapes(vector, vector, vector)]),
        (
            "conjugate_gradient",
            "Fill Elementwise Dot Reduction Dot ZipMap Dot ZipMap",
            [starts, columns, values, *shapes(vector, vector), "3"],
        ),
    ]


def find_fault(backend, name, kinds, arguments, is_permitted):
    command = ["vyre-run", EXAMPLES / f"{name}.mlir", "--backend", backend, "--check"]
    command += ["--report", "-", *(f"--arg={argument}" for argument in arguments)]
    command += ["--allow", "reassociate,contract"] if is_permitted else []
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0 or "the outputs match the reference" not in run.stderr:
        return f"exit status {run.returncode}: {run.stderr}"
    report = json.loads(run.stdout)
    lifted = " ".join(pattern["kind"] for pattern in report["lifted"])
    refused = [refusal["kind"] for refusal in report["refused"]]
    if not is_permitted:
        refused = [kind for kind in refused if kind != "NeedsReassociate"]
    if len(refused) > (name in ITERATIVE) or (is_permitted and lifted != kinds):
        return f"lifted '{lifted}', and refused {refused}"
    return None


def main():
    backend, scale = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1
    faults = 0
    with tempfile.TemporaryDirectory() as folder:

        def save(code, items):
            kind = {"i": "i4", "f": "f4", "d": "f8"}[code]
            header = f"{{'descr': '<{kind}', 'fortran_order': False, 'shape': ({len(items)},)}}"
            with tempfile.NamedTemporaryFile(dir=folder, suffix=".npy", delete=False) as file:
                file.write(b"\x93NUMPY\x01\x00\x76\x00" + f"{header:117}\n".encode())
                file.write(struct.pack(f"<{len(items)}{code}", *items))
                return file.name

        cases = list_cases(scale, save)
        assert {case[0] for case in cases} == {path.stem for path in EXAMPLES.glob("*.mlir")}
        for case in cases:
            for is_permitted in (False, True):
                fault = find_fault(backend, *case, is_permitted)
                faults += fault is not None
                print(f"{case[0]}, {'permitted' if is_permitted else 'exact'}: {fault or 'ok'}")
    sys.exit(faults != 0)


if __name__ == "__main__":
    main()
