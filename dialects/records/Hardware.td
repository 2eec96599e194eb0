// Category C: hardware intrinsics. A backend runs one on the hardware or
// refuses it, and a program that has one is not deterministic.

include "Base.td"

//===----------------------------------------------------------------------===//
// Subgroups
//===----------------------------------------------------------------------===//

class Vyre_SubgroupOp<int id, string mnemonic, string summary,
                      list<string> types, list<Slot> inputs, string result,
                      string text>
    : Vyre_SignatureOp<id, mnemonic, summary, types, inputs,
                       [Slot<"result", result>]> {
  let category = "C";
  let needs = "subgroup hardware";
  let hasWidth = 1;
  let description = text # [{

    A subgroup is `width` invocations with consecutive row-major ids, and a
    lane is a position in it. The width is a power of two from 2 to 64 that
    divides the workgroup's size; a device needs subgroups at least as wide.
    The op stands in a `dispatch`, under nothing but `if`, `for` and `while`.
    All lanes must reach it together, or the program is invalid. It orders no
    memory access.
  }];
  let constraints = [
    "The width is 2, 4, 8, 16, 32 or 64, and divides the number of " #
      "invocations in the workgroup.",
    "It stands in a `dispatch` of its own function, under nothing but " #
      "`if`, `for` and `while`."
  ];
}

def Vyre_SubgroupShuffleOp : Vyre_SubgroupOp<400, "subgroup_shuffle",
    "Value of another lane", Scalars, [Slot<"x">, Slot<"lane", "u32">], "T", [{
    The bits of `x` in lane `lane` modulo the width, as in
    `subgroup_shuffle<8> %x, %lane : f32`.
}]>;

def Vyre_SubgroupBallotOp : Vyre_SubgroupOp<401, "subgroup_ballot",
    "Vote of the lanes", Bools, [Slot<"x">], "u64", [{
    A mask in which bit `k` is the `x` of lane `k`.
}]>;

class Vyre_SubgroupReduceOp<int id, string op>
    : Vyre_SubgroupOp<id, "subgroup_" # op, "`" # op # "` across the lanes",
        Numbers, [Slot<"x">], "T",
        "\n    Gives each lane the `halving` tree of `" # op #
        "` over the lanes' `x`.\n">;

def Vyre_SubgroupAddOp : Vyre_SubgroupReduceOp<402, "add">;
def Vyre_SubgroupMinOp : Vyre_SubgroupReduceOp<403, "min">;
def Vyre_SubgroupMaxOp : Vyre_SubgroupReduceOp<404, "max">;

//===----------------------------------------------------------------------===//
// Approximations
//===----------------------------------------------------------------------===//

class Vyre_ApproximateOp<int id, string op, string text>
    : Vyre_UnaryOp<id, "approx_" # op, "Hardware " # op, ["f32"]> {
  let category = "C";
  let needs = "approximation hardware";
  let description = text # " Elsewhere the result is an unspecified `f32`.";
}

def Vyre_ApproxExp2Op : Vyre_ApproximateOp<410, "exp2",
    "2 to the power `x`, within `3 + 2 |x|` ULP, for `|x| <= 125`.">;
def Vyre_ApproxLog2Op : Vyre_ApproximateOp<411, "log2",
    "The base-2 logarithm of a positive normal `x`: within 2^-21 for " #
    "`0.5 <= x <= 2`, and within 3 ULP outside that range.">;
def Vyre_ApproxRsqrtOp : Vyre_ApproximateOp<412, "rsqrt",
    "`1 / sqrt(x)`, within 2 ULP, for a positive normal `x`.">;
def Vyre_ApproxReciprocalOp : Vyre_ApproximateOp<413, "reciprocal",
    "`1 / x`, within 2.5 ULP, for `2^-125 <= |x| <= 2^125`.">;

//===----------------------------------------------------------------------===//
// Tensor cores
//===----------------------------------------------------------------------===//

def Vyre_TensorMatmulOp : Vyre_SignatureOp<430, "tensor_matmul",
    "Matrix product on tensor cores", ["f16", "bf16"],
    [BufferSlot<"a", 2>, BufferSlot<"b", 2>,
     BufferSlot<"c", 2, "Write", "f32">], []> {
  let category = "C";
  let needs = "tensor cores";
  let description = [{
    Stores in each `c[i, j]` the sum of `a[i, k] * b[k, j]` over the K columns
    of `a`, with accesses out of bounds as in `load`. It is a race if `c` shares
    an element with `a` or `b`. It may not stand in a parallel form or a
    `dispatch`.

    The hardware chooses the order and the rounding. Where every operand is
    zero or normal, and every product and partial sum is zero or a normal
    `f32`, the error is at most `(K + 16) * 2^-22` times the sum of the
    products' magnitudes.
  }];
  let constraints = [
    "It does not stand in a parallel form or a `dispatch`."
  ];
}
