// The library: compositions of the parallel forms, and a random generator.

include "Base.td"

class Output<string name, int rank, string type = "T">
    : BufferSlot<name, rank, "Write", type>;

class Vyre_LibraryOp<int id, string mnemonic, string summary, string file,
                     list<string> types, list<Slot> inputs, list<Slot> outputs,
                     string text>
    : Vyre_SignatureOp<id, mnemonic, summary, types, inputs, outputs> {
  let composition = file;
  let description = text # [{
    Sizes with one name must be equal, or the run fails as a `call` does.
  }];
}

// An op that computes in f32 where T is narrower.
class Vyre_NumericOp<int id, string mnemonic, string summary, string file,
                     list<string> types, list<Slot> inputs, list<Slot> outputs,
                     string text>
    : Vyre_LibraryOp<id, mnemonic, summary, file, types, inputs, outputs,
                     text # [{
    On `f16` and `bf16` every step is in `f32`, and each result is rounded once,
    at the end.
}]>;

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

def Vyre_DotOp : Vyre_NumericOp<300, "dot", "Dot product", "Products", Numbers,
    [BufferSlot<"x", 1>, BufferSlot<"y", 1>], [Slot<"result">], [{
    The sum of `x[i] * y[i]` for `x[n]` and `y[n]`. Each product is rounded,
    with no `fma`, and they are added by a `halving` `reduce` from +0. Integers
    wrap.

    ```mlir
    %d = dot %x, %y : f32
    ```
}]>;

def Vyre_OuterOp : Vyre_LibraryOp<301, "outer", "Outer product", "Products",
    Numbers, [BufferSlot<"x", 1>, BufferSlot<"y", 1>, Output<"out", 2>], [], [{
    Stores `mul(x[i], y[j])` in `out[i, j]`, for `x[m]`, `y[n]` and `out[m, n]`.
    The stores are the iterations of a `map`, and must not race with the loads.

    ```mlir
    outer %x, %y, %out : f32
    ```
}]>;

class Vyre_ProductOp<int id, string mnemonic, string summary, int rank,
                    string access, string start, string text>
    : Vyre_NumericOp<id, mnemonic, summary, "Products", Numbers,
        [BufferSlot<"a", rank>, BufferSlot<"b", rank>,
         BufferSlot<"c", rank, access>], [],
        text # "\n    Each sum is a `sequential` `contract` from " # start # [{:
    `p` ascends, and on floats each step is one `fma`. Integers wrap. The sums
    are the iterations of a `map`, so `c` must not be an operand too.
}]>;

def Vyre_MatmulOp : Vyre_ProductOp<302, "matmul", "Matrix product", 2, "Write",
    "+0", [{
    Stores the sum of `a[i, p] * b[p, j]` in `c[i, j]`, for `a[m, k]`, `b[k, n]`
    and `c[m, n]`. If `k` is 0, `c` becomes zero. A transposed operand is a
    `transpose` view.

    ```mlir
    matmul %a, %b, %c : f32
    ```
}]>;

def Vyre_MatmulAddOp : Vyre_ProductOp<303, "matmul_add",
    "Accumulating matrix product", 2, "ReadWrite", "`c[i, j]`", [{
    Adds the sum of `a[i, p] * b[p, j]` to `c[i, j]`, for `a[m, k]`, `b[k, n]`
    and `c[m, n]`. If `k` is 0, `c` keeps its values; a NaN becomes canonical.

    ```mlir
    matmul_add %a, %b, %c : f32
    ```
}]>;

def Vyre_BatchMatmulOp : Vyre_ProductOp<304, "batch_matmul",
    "Matrix products of a batch", 3, "Write", "+0", [{
    Stores the sum of `a[s, i, p] * b[s, p, j]` in `c[s, i, j]`, for
    `a[batch, m, k]`, `b[batch, k, n]` and `c[batch, m, n]`.

    ```mlir
    batch_matmul %a, %b, %c : f32
    ```
}]>;

def Vyre_HeadMatmulOp : Vyre_ProductOp<305, "head_matmul",
    "Matrix products per head", 3, "Write", "+0", [{
    Stores the sum of `a[i, h, p] * b[p, h, j]` in `c[i, h, j]`, for
    `a[m, heads, k]`, `b[k, heads, n]` and `c[m, heads, n]`. Both products of
    attention on `[rows, heads, depth]` buffers have this form:

    ```mlir
    %turned = transpose %keys axes [2, 1, 0] : f32[?, ?, ?]
    head_matmul %queries, %turned, %scores : f32
    head_matmul %weights, %values, %out : f32
    ```
}]>;

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

def Vyre_SoftmaxOp : Vyre_NumericOp<310, "softmax", "Softmax of each row",
    "Layers", Floats, [BufferSlot<"x", 2>, Output<"out", 2>], [], [{
    For each row of `x[m, n]` and `out[m, n]`, which may be one buffer:

    1. `top` is the `max` of the row, and `e[j] = exp(x[j] - top)`.
    2. `sum` is the `halving` sum of `e`, from +0.
    3. `out[j] = e[j] * (1 / sum)`.

    A logit of `-inf` gives +0. A row that holds a NaN or `inf`, or nothing but
    `-inf`, gives NaN throughout.

    ```mlir
    softmax %logits, %weights : f32
    ```
}]>;

def Vyre_RmsNormOp : Vyre_NumericOp<311, "rms_norm",
    "Root-mean-square normalisation of each row", "Layers", Floats,
    [BufferSlot<"x", 2>, BufferSlot<"weight", 1>, Slot<"epsilon", "f32">,
     Output<"out", 2>], [], [{
    For `weight[n]` and each row of `x[m, n]` and `out[m, n]`, which may be one
    buffer, and with no `fma`:

    1. `sum` is the `halving` sum of `x[j] * x[j]`, from +0.
    2. `scale = rsqrt(sum / n + epsilon)`.
    3. `out[j] = (x[j] * scale) * weight[j]`.

    ```mlir
    %epsilon = const 1.0e-5 : f32
    rms_norm %x, %weight, %epsilon, %out : bf16
    ```
}]>;

def Vyre_LayerNormOp : Vyre_NumericOp<312, "layer_norm",
    "Standardisation of each row", "Layers", Floats,
    [BufferSlot<"x", 2>, BufferSlot<"weight", 1>, BufferSlot<"bias", 1>,
     Slot<"epsilon", "f32">, Output<"out", 2>], [], [{
    For `weight[n]`, `bias[n]` and each row of `x[m, n]` and `out[m, n]`, which
    may be one buffer:

    1. `mean` is the `halving` sum of the row, from +0, divided by `n`, and
       `d[j] = x[j] - mean`.
    2. `sum` is the `halving` sum of the rounded `d[j] * d[j]`, from +0.
    3. `scale = rsqrt(sum / n + epsilon)`.
    4. `out[j] = fma(d[j] * scale, weight[j], bias[j])`.

    ```mlir
    %epsilon = const 1.0e-5 : f32
    layer_norm %x, %weight, %bias, %epsilon, %out : f32
    ```
}]>;

def Vyre_SwigluOp : Vyre_NumericOp<313, "swiglu", "Gated activation", "Layers",
    Floats, [BufferSlot<"gate", 2>, BufferSlot<"up", 2>, Output<"out", 2>], [], [{
    Stores `(gate * sigmoid(gate)) * up` in `out`, element by element, with no
    `fma`. All three are `[m, n]`, and `out` may be `gate` or `up`.

    ```mlir
    swiglu %gate, %up, %out : f32
    ```
}]>;

//===----------------------------------------------------------------------===//
// Counting, selecting and sorting
//===----------------------------------------------------------------------===//

def Vyre_HistogramOp : Vyre_LibraryOp<320, "histogram", "Count of each key",
    "Histogram", Integers,
    [BufferSlot<"keys", 1>, BufferSlot<"counts", 1, "ReadWrite", "u32">], [], [{
    Overwrites each element `k` of `counts[bins]` with the number of elements
    of `keys[n]` that equal `k`, wrapped to `u32`. A key that is negative, or
    not below `bins`, is dropped. It zeroes `counts` and then accumulates by a
    `scatter`, so `counts` must be readable, and must not be `keys`.

    ```mlir
    histogram %bytes, %counts : u8
    ```
}]>;

def Vyre_CompactOp : Vyre_LibraryOp<321, "compact", "Stream compaction",
    "Compact", Scalars,
    [BufferSlot<"x", 1>, BufferSlot<"keep", 1, "Read", "bool">,
     Output<"out", 1>], [Slot<"count", "index">], [{
    Copies the elements of `x[n]` for which `keep[n]` is true to the front of
    `out[room]`, in order and keeping their bits, and gives how many there are.
    The rest of `out` keeps its bytes. If `room` is less than the count, the
    first `room` are copied and the count is still the whole one. The copies
    are the iterations of a `scan`, so `out` must not be an operand too.

    ```mlir
    %count = compact %x, %keep, %out : f32
    ```
}]>;

class Vyre_RankOp<int id, string mnemonic, string summary, Slot output,
                  string text>
    : Vyre_LibraryOp<id, mnemonic, summary, "Sort", Numbers,
                     [BufferSlot<"x", 1>, output], [], text # [{
    Floats follow IEEE 754's total order: negative NaNs, `-inf`, ..., -0, +0,
    ..., `inf`, positive NaNs, with NaNs ordered as if their bits were
    magnitudes. All of `x` is read before anything is written. The op allocates,
    and so may not stand in a parallel form or a `dispatch`.
}]> {
  let needsHost = 1;
}

def Vyre_SortOp : Vyre_RankOp<330, "sort", "Ascending radix sort",
    Output<"out", 1>, [{
    Stores the elements of `x[n]` in `out[n]` in ascending order, keeping their
    bits. The two may be one buffer.

    ```mlir
    sort %x, %x : f32
    ```
}]>;

def Vyre_ArgsortOp : Vyre_RankOp<331, "argsort", "Stable sorting permutation",
    Output<"order", 1, "index">, [{
    Stores in `order[n]` the positions of the elements of `x[n]`, so that
    `x[order[0]]`, `x[order[1]]`, ... ascend. Elements with equal bits keep
    their order.

    ```mlir
    argsort %x, %order : f32
    ```
}]>;

//===----------------------------------------------------------------------===//
// Random numbers
//===----------------------------------------------------------------------===//

defvar PhiloxInputs = [Slot<"key", "u64">, Slot<"stream", "u64">,
                       Slot<"counter", "u64">];

def Vyre_PhiloxOp : Vyre_ScalarOp<340, "philox", "Counter-based random bits",
    ["u32"], PhiloxInputs # [Slot<"word">]> {
  let composition = "Random";
  let description = [{
    Word `word` modulo 4 of the block that Philox-4x32-10 gives (Salmon, Moraes,
    Dror and Shaw, 2011). The generator's two key words are the low and the high
    half of `key`. Its four counter words are those of `counter` and then those
    of `stream`. With all four operands 0 it gives `0x6627e8d5`. Ops that differ
    only in `word` share their work. It is not a cipher.

    ```mlir
    %bits = philox %seed, %stream, %counter, %word : u32
    ```
  }];
}

def Vyre_RandomUniformOp : Vyre_ScalarOp<341, "random_uniform",
    "Counter-based random float", Floats, PhiloxInputs> {
  let composition = "RandomUniform";
  let description = [{
    A multiple of `2^-p` that is at least +0 and below 1, where `p` is the
    type's precision: 11, 8, 24 or 53 bits. Its binary digits are the first `p`
    bits of word 0 and then word 1 of `philox`, from the highest bit down, so
    every multiple is as likely as any other.

    ```mlir
    %u = random_uniform %seed, %stream, %counter : f32
    ```
  }];
}
