"""The examples as a careful user of PyTorch would write them, for any device.

Each takes the program's inputs, and returns its outputs in order. None changes
an input or makes the host wait for the device, so each fits in a CUDA graph.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Outputs = tuple[Tensor, ...]
Program = Callable[..., Outputs]


@cache
def compiled(function: Program) -> Program:
    program: Program = torch.compile(function, dynamic=False, fullgraph=True)
    return program


def map_chain(a: float, x: Tensor, b: Tensor) -> Outputs:
    return (torch.relu(a * x + b),)


def softmax(x: Tensor) -> Outputs:
    return (torch.softmax(x, dim=1),)


def rms_norm(x: Tensor, weight: Tensor, epsilon: float) -> Outputs:
    return (x * torch.rsqrt((x * x).mean(dim=1, keepdim=True) + epsilon) * weight,)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Outputs:
    return (functional.layer_norm(x, weight.shape, weight, bias, epsilon),)


def swiglu(gate: Tensor, up: Tensor) -> Outputs:
    return (functional.silu(gate) * up,)


def tpch_q6(day: Tensor, discount: Tensor, quantity: Tensor, price: Tensor) -> Outputs:
    # The band's ends lie between whole percents, so their precision cannot matter.
    in_band = (discount > 0.045) & (discount < 0.075)
    wanted = (day >= 8766) & (day < 9131) & in_band & (quantity < 24)
    return (torch.where(wanted, price * discount, 0.0).sum(),)


def black_scholes(
    spot: Tensor, strike: Tensor, years: Tensor, rate: float, volatility: float
) -> Outputs:
    spread = volatility * torch.sqrt(years)
    d1 = (torch.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    n1 = 0.5 * (1 + torch.erf(d1 * math.sqrt(0.5)))
    n2 = 0.5 * (1 + torch.erf((d1 - spread) * math.sqrt(0.5)))
    present = strike * torch.exp(-rate * years)
    return spot * n1 - present * n2, present * (1 - n2) - spot * (1 - n1)


def covariance(x: Tensor, label: Tensor, mean0: Tensor, mean1: Tensor) -> Outputs:
    deviation = x - torch.where(label[:, None], mean1, mean0)
    return (deviation.T @ deviation / x.shape[0],)


def kmeans_step(points: Tensor, centroids: Tensor) -> Outputs:
    # Both halves are matrix products, which beats broadcasting and `index_add`.
    distances = (centroids * centroids).sum(dim=1) - 2 * (points @ centroids.T)
    cluster = distances.argmin(dim=1).to(torch.int32)
    numbers = torch.arange(centroids.shape[0], dtype=torch.int32, device=points.device)
    members = (cluster[:, None] == numbers).to(points.dtype)
    counts = members.sum(dim=0)[:, None]
    return torch.where(counts > 0, members.T @ points / counts, centroids), cluster


def kmeans(points: Tensor, centroids: Tensor, steps: int) -> Outputs:
    for _ in range(steps):
        centroids, cluster = compiled(kmeans_step)(points, centroids)
    return centroids, cluster


def pull_bodies(x: Tensor, y: Tensor, z: Tensor, mass: Tensor, softening: float) -> Outputs:
    dx, dy, dz = x - x[:, None], y - y[:, None], z - z[:, None]
    squared = softening + dx * dx + dy * dy + dz * dz
    pull = mass / (squared * torch.sqrt(squared))
    return (pull * dx).sum(dim=1), (pull * dy).sum(dim=1), (pull * dz).sum(dim=1)


def nbody(position: Tensor, mass: Tensor, softening: float) -> Outputs:
    # With an array for each axis, the pairs are one kernel with dense loads.
    x, y, z = position.T.contiguous()
    return (torch.stack(compiled(pull_bodies)(x, y, z, mass, softening), dim=1),)


def stencil(x: Tensor) -> Outputs:
    """The inner points alone."""
    return ((x[1:-1, 1:-1] + x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]) * 0.2,)


def descend(x: Tensor, r: Tensor, p: Tensor, ap: Tensor, rr: Tensor) -> Outputs:
    alpha = rr / (p * ap).sum()
    r = r - alpha * ap
    next_rr = (r * r).sum()
    return x + alpha * p, r, r + next_rr / rr * p, next_rr


def conjugate_gradient(
    starts: Tensor, columns: Tensor, values: Tensor, b: Tensor, iterations: int
) -> Outputs:
    # torch.compile takes no sparse tensor, so the product is cuSPARSE's or MKL's.
    n = b.shape[0]
    matrix = torch.sparse_csr_tensor(
        starts, columns, values, (n, n), device=b.device, check_invariants=False
    )
    x, r, p, rr = torch.zeros_like(b), b, b.clone(), torch.dot(b, b)
    for _ in range(iterations):
        x, r, p, rr = compiled(descend)(x, r, p, torch.mv(matrix, p), rr)
    return x, rr


WHOLE: list[Program] = [map_chain, softmax, rms_norm, layer_norm, swiglu, tpch_q6]
WHOLE += [black_scholes, covariance, stencil]
IN_PARTS: list[Program] = [kmeans, nbody, conjugate_gradient]


def bind(name: str, inputs: list[Any]) -> Callable[[], Outputs]:
    program = next(each for each in WHOLE + IN_PARTS if each.__name__ == name)
    if program in WHOLE:
        program = compiled(program)
    return lambda: program(*inputs)
