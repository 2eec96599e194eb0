"""Time example-transformer beside PyTorch, in f32 at the 135M shape, on random weights.

Each side feeds one prompt and then generates greedily, and every token reaches the host
before the next step starts. A figure is the fastest of several runs. It needs torch and
transformers, and no download.
"""

import argparse
import os
import subprocess
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

import torch
from transformers import DynamicCache, LlamaConfig, LlamaForCausalLM, StaticCache

# That of `--synthetic 135m`.
SHAPE = {
    "num_hidden_layers": 30,
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "vocab_size": 49_152,
    "tie_word_embeddings": True,
}

PERMISSIONS = ["contract+reassociate", "none"]

# A phase, which is "prefill" or "decode", and its milliseconds a step.
Figures = Iterator[tuple[str, float]]


def time_vyre(options: argparse.Namespace, backend: str, permissions: str) -> Figures:
    command = [options.program, "--synthetic", "135m", "--backend", backend]
    for name in ("threads", "prompt_length", "steps", "runs"):
        command += ["--" + name.replace("_", "-"), str(getattr(options, name))]
    if permissions == "none":
        command.append("--strict")
    lines = subprocess.check_output(command, text=True).splitlines()
    report = dict(line.split(": ", 1) for line in lines)
    print(f"{report['device']}, compiled in {report['compile ms']} ms: {report['logits sha256']}")
    yield "prefill", float(report["prefill ms"])
    yield "decode", float(report["decode ms a step"])


class Peer:
    """The transformers library's model."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.device = "cpu" if options.backends == ["cpu"] else "cuda"
        torch.set_num_threads(options.threads)
        torch.set_float32_matmul_precision("highest")
        torch.set_grad_enabled(False)
        with torch.device(self.device):
            self.model = LlamaForCausalLM(LlamaConfig(**SHAPE)).eval()
            self.prompt = torch.randint(SHAPE["vocab_size"], (1, options.prompt_length))

    def step(self, ids: Any, cache: Any) -> Any:
        return self.model(ids, past_key_values=cache, logits_to_keep=1).logits.argmax(dim=-1)

    def generate(
        self, cache: Any, prefill: Callable[..., Any], decode: Callable[..., Any], steps: int
    ) -> tuple[float, float]:
        """The milliseconds of the prompt, and of each later step."""
        start = perf_counter()
        token = prefill(self.prompt, cache).item()
        middle = perf_counter()
        for _ in range(steps - 1):
            token = decode(torch.tensor([[token]], device=self.device), cache).item()
        return 1e3 * (middle - start), 1e3 * (perf_counter() - middle) / max(steps - 1, 1)

    def time_eager(self) -> Figures:
        with torch.inference_mode():
            runs = [
                self.generate(DynamicCache(), self.step, self.step, self.options.steps)
                for _ in range(self.options.runs)
            ]
        yield "prefill", min(prefill for prefill, _ in runs)
        yield "decode", min(decode for _, decode in runs)

    def time_compiled(self) -> Figures:
        room = self.options.prompt_length + self.options.steps
        cache = StaticCache(config=self.model.config, max_cache_len=room)
        mode = "reduce-overhead" if self.device == "cuda" else None
        compiled = torch.compile(self.step, mode=mode, dynamic=False)

        def repeat(prefill: Callable[..., Any], steps: int) -> Iterator[tuple[float, float]]:
            # The first calls compile, and record the CUDA graph.
            for _ in range(self.options.runs + 2):
                yield self.generate(cache, prefill, compiled, steps)
                cache.reset()

        # An eager prompt comes first, since it puts the cache at the addresses that a graph keeps.
        yield "decode", min(decode for _, decode in repeat(self.step, self.options.steps))
        yield "prefill", min(prefill for prefill, _ in repeat(compiled, 1))


PEERS = {"eager": Peer.time_eager, "compile": Peer.time_compiled}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("program", help="the path of example-transformer")
    parser.add_argument(
        "--backends", nargs="+", default=["cpu"], help="PyTorch uses CUDA unless this is cpu"
    )
    parser.add_argument(
        "--permissions",
        nargs="+",
        default=PERMISSIONS,
        choices=PERMISSIONS,
        help="each is timed",
    )
    parser.add_argument(
        "--peers", nargs="*", default=list(PEERS), choices=list(PEERS), help="in this order"
    )
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for both sides")
    parser.add_argument("--prompt-length", type=int, default=512, help="in tokens")
    parser.add_argument("--steps", type=int, default=33, help="tokens to generate")
    parser.add_argument("--runs", type=int, default=4, help="of the whole generation")
    options = parser.parse_args()
    if min(options.threads, options.prompt_length, options.runs) < 1 or options.steps < 2:
        parser.error("every number must be positive, and --steps at least 2")
    if options.peers and options.backends != ["cpu"] and not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA device; pass --peers with no names")
    return options


def main() -> None:
    options = parse_options()
    ours: dict[str, dict[str, float]] = {"prefill": {}, "decode": {}}
    for backend in options.backends:
        for permissions in options.permissions:
            name = f"{backend} with {permissions}"
            for phase, ms in time_vyre(options, backend, permissions):
                ours[phase][name] = ms
                print(f"{phase}, {name}: {ms:.3f} ms", flush=True)
    if not options.peers:
        return
    peer = Peer(options)
    for name in options.peers:
        for phase, ms in PEERS[name](peer):
            print(f"{phase}, PyTorch {torch.__version__} {name} on {peer.device}: {ms:.3f} ms")
            for rival, own in ours[phase].items():
                print(f"  {rival} is {ms / own:.2f}x as fast", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        raise SystemExit(error) from None
