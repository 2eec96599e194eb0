"""Run example-transformer on small checkpoints, sound and damaged, against NumPy.

Usage: checkpoints.py SCRATCH_FOLDER
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

FOLDER = Path(sys.argv[1])
HIDDEN, INNER, HEADS, KEY_HEADS, HEAD, VOCABULARY, LAYERS = 16, 24, 4, 2, 6, 40, 2
THETA, EPSILON = 500.0, 1e-3
PROMPT, STEPS = [3, 39, 0, 17], 3
CONFIG = {
    "model_type": "qwen3",
    "num_hidden_layers": LAYERS,
    "hidden_size": HIDDEN,
    "intermediate_size": INNER,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KEY_HEADS,
    "head_dim": HEAD,
    "vocab_size": VOCABULARY,
    "rms_norm_eps": EPSILON,
    "rope_parameters": {"rope_type": "default", "rope_theta": THETA},
}


def make_weights(extras):
    """Multiples of 1/128 in [-1, 1], which all three types hold exactly."""
    shapes = {"model.embed_tokens.weight": [VOCABULARY, HIDDEN], "model.norm.weight": [HIDDEN]}
    matrices = {
        "self_attn.q_proj": [HEADS * HEAD, HIDDEN],
        "self_attn.k_proj": [KEY_HEADS * HEAD, HIDDEN],
        "self_attn.v_proj": [KEY_HEADS * HEAD, HIDDEN],
        "self_attn.o_proj": [HIDDEN, HEADS * HEAD],
        "mlp.gate_proj": [INNER, HIDDEN],
        "mlp.up_proj": [INNER, HIDDEN],
        "mlp.down_proj": [HIDDEN, INNER],
    }
    layer = {f"{name}.weight": shape for name, shape in matrices.items()}
    layer |= {"input_layernorm.weight": [HIDDEN], "post_attention_layernorm.weight": [HIDDEN]}
    if extras:
        shapes["lm_head.weight"] = [VOCABULARY, HIDDEN]
        layer |= {f"{name}.bias": shape[:1] for name, shape in matrices.items()}
        layer |= {"self_attn.q_norm.weight": [HEAD], "self_attn.k_norm.weight": [HEAD]}
    for i in range(LAYERS):
        shapes |= {f"model.layers.{i}.{name}": shape for name, shape in layer.items()}
    random = np.random.default_rng(1)
    return {name: random.integers(-128, 129, shape) / 128 for name, shape in shapes.items()}


def forward(w, ids):
    """The logits after each token, in f64 and with no cache."""
    n = len(ids)
    turn = np.exp(1j * np.arange(n)[:, None, None] * THETA ** -np.arange(0, 1, 2 / HEAD))

    def norm(x, name):
        if f"{name}.weight" not in w:
            return x
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + EPSILON) * w[f"{name}.weight"]

    def linear(x, name):
        return x @ w[f"{name}.weight"].T + w.get(f"{name}.bias", 0)

    def heads(x, name):
        y = norm(linear(x, f"{name}_proj").reshape(n, -1, HEAD), f"{name}_norm")
        return y.repeat(HEADS // y.shape[1], axis=1)

    def rotate(x):
        z = (x[..., : HEAD // 2] + 1j * x[..., HEAD // 2 :]) * turn
        return np.concatenate([z.real, z.imag], -1)

    x = w["model.embed_tokens.weight"][ids]
    for at in (f"model.layers.{i}." for i in range(LAYERS)):
        q, k, v = (heads(norm(x, at + "input_layernorm"), f"{at}self_attn.{s}") for s in "qkv")
        p = np.tril(np.exp(np.einsum("thd,shd->hts", rotate(q), rotate(k)) / HEAD**0.5))
        mixed = np.einsum("hts,shd->thd", p / p.sum(-1, keepdims=True), v)
        x = x + linear(mixed.reshape(n, -1), at + "self_attn.o_proj")
        y = norm(x, at + "post_attention_layernorm")
        gate, up = linear(y, at + "mlp.gate_proj"), linear(y, at + "mlp.up_proj")
        x = x + linear(gate / (1 + np.exp(-gate)) * up, at + "mlp.down_proj")
    return norm(x, "model.norm") @ w.get("lm_head.weight", w["model.embed_tokens.weight"]).T


def save(weights, types, config=None, entry=None):
    """Deal the tensors out to one file of each type. `entry` overrides each header entry."""
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    tied = {"tie_word_embeddings": "lm_head.weight" not in weights}
    (FOLDER / "config.json").write_text(json.dumps(CONFIG | tied | (config or {})))
    for i, dtype in enumerate(types):
        header, data = {"__metadata__": {"format": "pt"}}, b""
        for name, tensor in list(weights.items())[i :: len(types)]:
            stored = tensor.astype("<f2" if dtype == "F16" else "<f4")
            raw = (stored.view("<u2")[..., 1::2] if dtype == "BF16" else stored).tobytes()
            offsets = [len(data), len(data) + len(raw)]
            header[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": offsets}
            header[name] |= entry or {}
            data += raw
        text = json.dumps(header).encode()
        (FOLDER / f"{i}.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)


def run():
    options = ["--model", FOLDER, "--ids", ",".join(map(str, PROMPT)), "--steps", str(STEPS)]
    options += ["--backend", "reference", "--save-logits", FOLDER / "logits.npy"]
    command = ["example-transformer", *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def expect_refusal(words):
    result = run()
    assert result.returncode == 2 and words in result.stderr, (words, result)


for extras in (False, True):
    weights = make_weights(extras)
    hashes = set()
    for types in (["F32"], ["F16"], ["BF16"], ["BF16", "F32", "F16"]):
        save(weights, types)
        result = run()
        assert result.returncode == 0, result
        report = dict(line.split(": ", 1) for line in result.stdout.splitlines())
        tokens = [int(word) for word in report["ids"].split(",")]
        expected = forward(weights, PROMPT + tokens[:-1])[-STEPS:]
        np.testing.assert_allclose(np.load(FOLDER / "logits.npy")[0], expected, atol=1e-4)
        assert tokens == list(expected.argmax(-1))
        hashes.add(report["logits sha256"])
    assert len(hashes) == 1

for words, config in {
    "config.json implies [40,17]": {"hidden_size": 17},
    "no tensor model.layers.2.": {"num_hidden_layers": 3},
    "vocab_size must be an integer": {"vocab_size": "many"},
    "num_attention_heads must be an integer": {"num_attention_heads": 0},
    "must divide": {"num_key_value_heads": 3},
    "model_type must be one of": {"model_type": "gpt2"},
    "rope_type must be one of": {"rope_scaling": {"rope_type": "yarn"}},
    "rms_norm_eps must be a number": {"rms_norm_eps": -1},
    "rope_theta must be a number": {"rope_parameters": {"rope_theta": True}},
    "tie_word_embeddings must be one of": {"tie_word_embeddings": "no"},
    "partial_rotary_factor must be one of": {"partial_rotary_factor": 0.5},
    "one object for all layers": {"rope_parameters": {"full_attention": {}}},
    "layer_types must all be": {"layer_types": ["full_attention", "sliding_attention"]},
    "no use for model.layers.1.": {"num_hidden_layers": 1},
}.items():
    save(weights, ["F32"], config=config)
    expect_refusal(words)

for words, entry in {
    "is not F32, F16 or BF16": {"dtype": "I8"},
    "does not have the bytes": {"dtype": "F16"},
    "lies outside the file": {"data_offsets": [8, 2**63]},
    "type must be array": {"shape": None},
}.items():
    save(weights, ["F32"], entry=entry)
    expect_refusal(words)

bias = "model.layers.0.self_attn.q_proj.bias"
save({name: tensor for name, tensor in weights.items() if name != bias}, ["F32"])
expect_refusal("no use for model.layers.1.self_attn.q_proj.bias")
spare = {"model.layers.0.self_attn.rotary_emb.inv_freq": np.ones(HEAD // 2)}
usual = {"tie_word_embeddings": True, "layer_types": ["full_attention"] * 2, "rope_scaling": None}
save(weights | spare, ["F32"], config=usual | {"partial_rotary_factor": 1.0})
assert run().returncode == 0

save(weights, ["F32"])
file = FOLDER / "0.safetensors"
whole = file.read_bytes()
for words, length in (("cut short", 0), ("cut short", 100), ("outside the file", -1)):
    file.write_bytes(whole[:length])
    expect_refusal(words)
file.unlink()
expect_refusal("no .safetensors file")
(FOLDER / "config.json").unlink()
expect_refusal("cannot read this file")
