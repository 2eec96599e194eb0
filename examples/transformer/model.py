"""Fetch a model, turn text into token ids and back, and check example-transformer.

It needs the transformers package, and `check` needs torch as well.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM, AutoTokenizer

PROMPTS = [
    "The capital of France is",
    "def fibonacci(n):",
    "Floating-point addition is not associative, which means that",
]
STEPS = 64
TOLERANCE = 1e-3


def join(ids: list[int]) -> str:
    return ",".join(map(str, ids))


def check_ids(folder: Path, prompts: list[list[int]], command: list[str]) -> bool:
    """Whether the command's tokens and logits are those of transformers, in f32."""
    import torch

    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    passed = True
    for prompt in prompts:
        with tempfile.TemporaryDirectory() as scratch:
            saved = Path(scratch) / "logits.npy"
            options = ["--model", folder, "--ids", join(prompt), "--steps", STEPS]
            lines = subprocess.check_output(
                [*command, *map(str, options), "--save-logits", saved], text=True
            ).splitlines()
            logits = np.load(saved)[0]
        report = dict(line.split(": ", 1) for line in lines)
        tokens = [int(word) for word in report["ids"].split(",")]

        # If each token is the library's choice after those before it, then they
        # are its greedy generation.
        with torch.no_grad():
            expected = model(torch.tensor([prompt + tokens[:-1]])).logits[0, -STEPS:].numpy()
        matches = int((expected.argmax(axis=1) == tokens).sum())
        error = float(np.abs(logits - expected).max())
        print(f"{matches} of {STEPS} tokens match, and logits differ by at most {error:.1e}")
        print(f"  logits sha256: {report['logits sha256']}")
        passed = passed and matches == STEPS and error <= TOLERANCE
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the model is kept")
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("fetch").add_argument("name", help="of a model on the Hugging Face Hub")
    encode = actions.add_parser("encode")
    encode.add_argument("text")
    encode.add_argument("--chat", action="store_true", help="as a user's turn in a chat")
    actions.add_parser("decode", help="the ids in example-transformer's output, on standard input")
    actions.add_parser("check").add_argument(
        "command", nargs=argparse.REMAINDER, help="example-transformer, and any options"
    )
    options = parser.parse_args()

    if options.action == "fetch":
        patterns = ["config.json", "model*.safetensors*", "tokenizer*", "chat_template*"]
        snapshot_download(options.name, local_dir=options.folder, allow_patterns=patterns)
        return
    if not (options.folder / "config.json").is_file():
        parser.error(f"{options.folder} holds no config.json; fetch a model first")
    tokenizer = AutoTokenizer.from_pretrained(options.folder)
    if options.action == "encode" and options.chat:
        turns = [{"role": "user", "content": options.text}]
        print(join(tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]))
    elif options.action == "encode":
        print(join(tokenizer.encode(options.text)))
    elif options.action == "decode":
        for line in sys.stdin:
            if line.startswith("ids: "):
                print(tokenizer.decode([int(word) for word in line[5:].split(",")]))
    elif not options.command:
        parser.error("check needs the path of example-transformer")
    elif not check_ids(options.folder, [tokenizer.encode(p) for p in PROMPTS], options.command):
        sys.exit("FAILED")


if __name__ == "__main__":
    main()
