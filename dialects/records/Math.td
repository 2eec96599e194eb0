// Mathematical functions.

include "Base.td"

// `bound32` and `bound64` are the greatest errors in f32 and f64, in ULP.
class Vyre_MathOp<int id, string mnemonic, string summary, string file,
                  list<Slot> inputs, string bound32, string bound64, string text>
    : Vyre_ScalarOp<id, mnemonic, summary, Floats, inputs> {
  let composition = file;
  let description = text # "\n    The error is at most " # bound32 #
      " ULP in `f32` and " # bound64 # [{ ULP in `f64`, over the
    whole domain. On `f16` and `bf16` the `f32` result is rounded, which is
    within 0.501 ULP. A NaN result is the canonical NaN. The composition fixes
    every bit.
  }];
}

class Vyre_UnaryMathOp<int id, string mnemonic, string summary, string file,
                       string bound32, string bound64, string text>
    : Vyre_MathOp<id, mnemonic, summary, file, [Slot<"x">], bound32, bound64,
                  text>;

def Vyre_ExpOp : Vyre_UnaryMathOp<200, "exp", "Exponential", "Exponential",
    "1", "1.1", [{
    e to the power `x`, as in `exp %x : f32`. It is 1 for either zero, +0 for
    `-inf`, and `inf` where the result overflows.
}]>;

def Vyre_Exp2Op : Vyre_UnaryMathOp<201, "exp2", "Base-2 exponential",
    "Exponential", "1", "1.1", [{
    2 to the power `x`, as in `exp2 %x : f32`. It is exact for an integer whose
    power the type holds, +0 for `-inf`, and `inf` where the result overflows.
}]>;

def Vyre_LogOp : Vyre_UnaryMathOp<202, "log", "Natural logarithm", "Logarithm",
    "1.1", "1.5", [{
    The natural logarithm, as in `log %x : f32`. It is +0 for 1, `-inf` for
    either zero, `inf` for `inf`, and NaN below zero.
}]>;

def Vyre_Log2Op : Vyre_UnaryMathOp<203, "log2", "Base-2 logarithm", "Logarithm",
    "1.1", "1.2", [{
    The base-2 logarithm, as in `log2 %x : f32`. It is exact for a power of two,
    +0 for 1, `-inf` for either zero, `inf` for `inf`, and NaN below zero.
}]>;

def Vyre_SinOp : Vyre_UnaryMathOp<204, "sin", "Sine", "Trigonometric",
    "1", "1", [{
    The sine of `x` radians, however large, as in `sin %x : f32`. A zero keeps
    its sign, and an infinity gives NaN.
}]>;

def Vyre_CosOp : Vyre_UnaryMathOp<205, "cos", "Cosine", "Trigonometric",
    "1", "1", [{
    The cosine of `x` radians, however large, as in `cos %x : f32`. It is 1 for
    either zero, and NaN for an infinity.
}]>;

def Vyre_TanOp : Vyre_UnaryMathOp<206, "tan", "Tangent", "Trigonometric",
    "1.1", "1.1", [{
    The tangent of `x` radians, however large, as in `tan %x : f32`. A zero
    keeps its sign, and an infinity gives NaN.
}]>;

def Vyre_Atan2Op : Vyre_MathOp<207, "atan2", "Angle of a point", "Arctangent",
    [Slot<"y">, Slot<"x">], "1.8", "1.8", [{
    The angle from the positive x axis to the point (`x`, `y`), from -pi to pi,
    as in `atan2 %y, %x : f32`. It has the sign of `y`. As in C, the sign of a
    zero `x` counts: two zeros give a magnitude of 0 if `x` is +0, and pi if it
    is -0. Two infinities give a magnitude of pi/4 or 3 pi/4.
}]>;

def Vyre_TanhOp : Vyre_UnaryMathOp<208, "tanh", "Hyperbolic tangent",
    "Tanh", "1.1", "1.2", [{
    The hyperbolic tangent, as in `tanh %x : f32`. It has the sign of `x`, zeros
    included, and a magnitude of at most 1, which the infinities reach.
}]>;

def Vyre_ErfOp : Vyre_UnaryMathOp<209, "erf", "Error function", "ErrorFunction",
    "1.2", "1.2", [{
    The error function, as in `erf %x : f32`. It has the sign of `x`, zeros
    included, and a magnitude of at most 1, which the infinities reach.
}]>;

def Vyre_PowOp : Vyre_MathOp<210, "pow", "Power", "Power",
    [Slot<"x">, Slot<"y">], "1", "1", [{
    `x` to the power `y`, as in `pow %x, %y : f32`. It is exact where the type
    holds the power. The special cases are C's, and the first that applies holds:

    - It is 1 if `y` is a zero or `x` is 1, even if the other is a NaN, and if
      `x` is -1 and `y` an infinity.
    - It is NaN if either is a NaN, or if `x` is finite and below zero and `y`
      is finite and no integer.
    - Otherwise it is `|x|` to the power `y`, or the limit of that at zeros and
      infinities, with the sign of `x` if `y` is an odd integer.
}]>;

def Vyre_RsqrtOp : Vyre_UnaryMathOp<211, "rsqrt", "Reciprocal square root",
    "ReciprocalRoot", "1.2", "1.2", [{
    `1 / sqrt(x)`, as in `rsqrt %x : f32`. It is exact for a power of four. A
    zero gives the infinity of its sign, `inf` gives +0, and anything below zero
    gives NaN.
}]>;

def Vyre_SigmoidOp : Vyre_UnaryMathOp<212, "sigmoid", "Logistic function",
    "Sigmoid", "1.7", "1.7", [{
    `1 / (1 + exp(-x))`, as in `sigmoid %x : f32`. It lies between +0 and 1,
    which the infinities reach, and is 0.5 for either zero.
}]>;

def Vyre_IpowOp : Vyre_BinaryOp<213, "ipow", "Integer power", Integers> {
  let composition = "IntegerPower";
  let description = [{
    The product of `y` factors `x`, wrapped, as in `ipow %x, %y : i32`. It is 1
    if `y` is 0, even if `x` is. A negative `y` gives the truncated reciprocal
    of the exact power: 1 if `x` is 1, 1 or -1 by the parity of `y` if `x` is
    -1, and otherwise 0, for an `x` of 0 too.
  }];
}
