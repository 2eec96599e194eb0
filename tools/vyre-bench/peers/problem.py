"""A task's operands, as arrays in the memory that vyre-bench shares."""

import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from protocol import Json

Array = NDArray[Any]

# NumPy has no bf16, so its bits travel as integers. No count reaches 2^31.
TYPES = {
    "bool": "bool",
    "u8": "uint8",
    "i32": "int32",
    "u32": "int32",
    "bf16": "int16",
    "f32": "float32",
    "f64": "float64",
}


@dataclass
class Problem:
    program: str
    sizes: list[int]
    # The parameters and then the results. A scalar parameter is a number.
    operands: list[Any]
    inputs: list[Any]
    outputs: list[Array]


def map_array(operand: Json) -> Array:
    with Path(operand["path"]).open("r+b") as file:
        memory = mmap.mmap(file.fileno(), 0, flags=mmap.MAP_SHARED | mmap.MAP_POPULATE)
    return np.frombuffer(memory, TYPES[operand["type"]]).reshape(operand["shape"])


def open_problem(task: Json) -> Problem:
    operands = [
        operand["value"] if operand["role"] == "scalar" else map_array(operand)
        for operand in task["operands"]
    ]

    def select(*roles: str) -> list[Any]:
        pairs = zip(operands, task["operands"], strict=True)
        return [value for value, operand in pairs if operand["role"] in roles]

    return Problem(
        task["program"],
        task["sizes"],
        operands,
        select("scalar", "in", "inout"),
        select("out", "inout"),
    )
