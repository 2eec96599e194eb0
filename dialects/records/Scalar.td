// The primitive scalar ops.
//
// Integer results wrap. A float result is rounded once, to nearest-even, and is
// the canonical NaN if it is a NaN, unless the op is said to keep bits.

include "Base.td"

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

def Vyre_AddOp : Vyre_BinaryOp<100, "add", "Sum", Numbers> {
  let description = "`x + y`.";
  let laws = [Commutative<Numbers>, Associative<Integers>,
              Identity<Integers, "0">, Absorbing<Floats, "nan">];
}

def Vyre_SubOp : Vyre_BinaryOp<101, "sub", "Difference", Numbers> {
  let description = "`x - y`.";
  let laws = [Identity<Integers, "0", "right">, Absorbing<Floats, "nan">,
              SelfInverse<Integers, "0">];
}

def Vyre_MulOp : Vyre_BinaryOp<102, "mul", "Product", Numbers> {
  let description = "`x * y`.";
  let laws = [Commutative<Numbers>, Associative<Integers>,
              Identity<Integers, "1">, Absorbing<Integers, "0">,
              Absorbing<Floats, "nan">, Distributive<Integers, "add">,
              Distributive<Integers, "sub">];
}

def Vyre_DivOp : Vyre_BinaryOp<103, "div", "Quotient", Numbers> {
  let description = [{
    `x / y`. Integer division truncates, `x / 0` is 0, and the lowest signed
    value divided by -1 is itself.
  }];
  let laws = [Identity<Integers, "1", "right">, Absorbing<Integers, "0">,
              Absorbing<Floats, "nan">];
}

def Vyre_RemOp : Vyre_BinaryOp<104, "rem", "Remainder", Numbers> {
  let description = [{
    The remainder of truncating division, with the sign of `x`. On integers
    `x == x / y * y + rem(x, y)` always holds, so `rem(x, 0)` is `x`. On floats
    it is C's `fmod`, and is exact.
  }];
  let laws = [Identity<Integers, "0", "right">,
              Absorbing<Integers, "0", "left">, SelfInverse<Integers, "0">,
              Absorbing<Floats, "nan">];
}

def Vyre_NegOp : Vyre_UnaryOp<105, "neg", "Negation", Numbers> {
  let description = [{
    `0 - x` on integers. On floats it flips the sign and keeps all other bits.
  }];
  let laws = [Involution<Numbers>, Distributive<Integers, "add">,
              Distributive<Integers, "sub">, Distributive<Floats, "copysign">];
}

def Vyre_AbsOp : Vyre_UnaryOp<106, "abs", "Magnitude", SignedIntegers # Floats> {
  let description = [{
    The magnitude of `x`; the lowest integer is its own. On floats it clears
    the sign and keeps all other bits.
  }];
  let laws = [Idempotent<SignedIntegers # Floats>, Bounded<Floats, "0", "inf">];
}

def Vyre_MinOp : Vyre_BinaryOp<107, "min", "Minimum", Numbers> {
  let description = [{
    The lesser operand, or NaN if either is one. -0 is below +0.
  }];
  let laws = [Commutative<Numbers>, Associative<Numbers>,
              Identity<Integers, "highest">, Absorbing<Integers, "lowest">,
              Absorbing<Floats, "nan">, Idempotent<Integers>,
              Distributive<Numbers, "max">, DeMorgan<Integers, "not", "max">,
              Monotone<Numbers>];
}

def Vyre_MaxOp : Vyre_BinaryOp<108, "max", "Maximum", Numbers> {
  let description = [{
    The greater operand, or NaN if either is one. -0 is below +0.
  }];
  let laws = [Commutative<Numbers>, Associative<Numbers>,
              Identity<Integers, "lowest">, Absorbing<Integers, "highest">,
              Absorbing<Floats, "nan">, Idempotent<Integers>,
              Distributive<Numbers, "min">, DeMorgan<Integers, "not", "min">,
              Monotone<Numbers>];
}

def Vyre_MulHighOp : Vyre_BinaryOp<109, "mul_high", "High half of a product",
                                   Integers> {
  let description = "The upper half of the exact, double-width `x * y`.";
  let laws = [Commutative<Integers>, Absorbing<Integers, "0">];
}

def Vyre_AddSatOp : Vyre_BinaryOp<110, "add_sat", "Saturating sum", Integers> {
  let description = "The exact `x + y`, clamped to the type's range.";
  let laws = [Commutative<Integers>, Associative<UnsignedIntegers>,
              Identity<Integers, "0">, Absorbing<UnsignedIntegers, "highest">,
              Monotone<Integers>];
}

def Vyre_SubSatOp : Vyre_BinaryOp<111, "sub_sat", "Saturating difference",
                                  Integers> {
  let description = "The exact `x - y`, clamped to the type's range.";
  let laws = [Identity<Integers, "0", "right">,
              Absorbing<UnsignedIntegers, "0", "left">,
              SelfInverse<Integers, "0">, Monotone<Integers, "left">];
}

//===----------------------------------------------------------------------===//
// Bits
//===----------------------------------------------------------------------===//

def Vyre_AndOp : Vyre_BinaryOp<120, "and", "Bitwise and", Bits> {
  let description = "The bits that are set in both operands.";
  let laws = [Commutative<Bits>, Associative<Bits>, Identity<Bits, "ones">,
              Absorbing<Bits, "0">, Idempotent<Bits>, Distributive<Bits, "or">,
              DeMorgan<Bits, "not", "or">, Monotone<Bools>,
              Distributive<Bits, "xor">];
}

def Vyre_OrOp : Vyre_BinaryOp<121, "or", "Bitwise or", Bits> {
  let description = "The bits that are set in either operand.";
  let laws = [Commutative<Bits>, Associative<Bits>, Identity<Bits, "0">,
              Absorbing<Bits, "ones">, Idempotent<Bits>,
              Distributive<Bits, "and">, DeMorgan<Bits, "not", "and">,
              Monotone<Bools>];
}

def Vyre_XorOp : Vyre_BinaryOp<122, "xor", "Bitwise exclusive or", Bits> {
  let description = "The bits that are set in exactly one operand.";
  let laws = [Commutative<Bits>, Associative<Bits>, Identity<Bits, "0">,
              SelfInverse<Bits, "0">, DeMorgan<Bools, "not", "eq">];
}

def Vyre_NotOp : Vyre_UnaryOp<123, "not", "Bitwise complement", Bits> {
  let description = "The bits that are clear in `x`.";
  let laws = [Involution<Bits>];
}

def Vyre_ShlOp : Vyre_BinaryOp<124, "shl", "Shift left", Integers> {
  let description = "`x` shifted left by `y` modulo the width.";
  let laws = [Identity<Integers, "0", "right">,
              Absorbing<Integers, "0", "left">,
              Distributive<Integers, "and", "right">,
              Distributive<Integers, "or", "right">,
              Distributive<Integers, "xor", "right">];
}

def Vyre_ShrOp : Vyre_BinaryOp<125, "shr", "Shift right", Integers> {
  let description = [{
    `x` shifted right by `y` modulo the width. A signed type shifts in its sign.
  }];
  let laws = [Identity<Integers, "0", "right">,
              Absorbing<Integers, "0", "left">,
              Absorbing<SignedIntegers, "-1", "left">,
              Distributive<Integers, "and", "right">,
              Distributive<Integers, "or", "right">,
              Distributive<Integers, "xor", "right">,
              Monotone<Integers, "left">];
}

def Vyre_RotlOp : Vyre_BinaryOp<126, "rotl", "Rotate left", Integers> {
  let description = "`x` rotated left by `y` modulo the width.";
  let laws = [Identity<Integers, "0", "right">,
              Absorbing<Integers, "0", "left">,
              Absorbing<Integers, "ones", "left">,
              Distributive<Integers, "and", "right">,
              Distributive<Integers, "or", "right">,
              Distributive<Integers, "xor", "right">];
}

def Vyre_RotrOp : Vyre_BinaryOp<127, "rotr", "Rotate right", Integers> {
  let description = "`x` rotated right by `y` modulo the width.";
  let laws = [Identity<Integers, "0", "right">,
              Absorbing<Integers, "0", "left">,
              Absorbing<Integers, "ones", "left">,
              Distributive<Integers, "and", "right">,
              Distributive<Integers, "or", "right">,
              Distributive<Integers, "xor", "right">];
}

def Vyre_PopcountOp : Vyre_UnaryOp<128, "popcount", "Count of set bits",
                                   Integers> {
  let description = "How many bits of `x` are set.";
  let laws = [Bounded<Integers, "0", "width">];
}

def Vyre_ClzOp : Vyre_UnaryOp<129, "clz", "Leading zeros", Integers> {
  let description = "The clear bits above the highest set one; the width for 0.";
  let laws = [Bounded<Integers, "0", "width">];
}

def Vyre_CtzOp : Vyre_UnaryOp<130, "ctz", "Trailing zeros", Integers> {
  let description = "The clear bits below the lowest set one; the width for 0.";
  let laws = [Bounded<Integers, "0", "width">];
}

def Vyre_BitReverseOp : Vyre_UnaryOp<131, "bit_reverse", "Reversed bits",
                                     Integers> {
  let description = "The bits of `x` in the opposite order.";
  let laws = [Involution<Integers>, Distributive<Integers, "and">,
              Distributive<Integers, "or">, Distributive<Integers, "xor">];
}

//===----------------------------------------------------------------------===//
// Comparison, selection and conversion
//===----------------------------------------------------------------------===//

class Vyre_CompareOp<int id, string mnemonic, string summary, string symbol,
                     string withNan = "false">
    : Vyre_BinaryOp<id, mnemonic, summary, Scalars, "bool"> {
  let description = "`x " # symbol # " y`, which is " # withNan #
      " if either is a NaN. -0 equals +0, and `false` is below `true`.";
}

def Vyre_EqOp : Vyre_CompareOp<140, "eq", "Equal", "=="> {
  let laws = [Commutative<Scalars>, Associative<Bools>, Identity<Bools, "true">,
              SelfInverse<Bits, "true">];
}

def Vyre_NeOp : Vyre_CompareOp<141, "ne", "Not equal", "!=", "true"> {
  let laws = [Commutative<Scalars>, Associative<Bools>,
              Identity<Bools, "false">, SelfInverse<Bits, "false">];
}

def Vyre_LtOp : Vyre_CompareOp<142, "lt", "Less", "<"> {
  let laws = [SelfInverse<Scalars, "false">];
}

def Vyre_LeOp : Vyre_CompareOp<143, "le", "Less or equal", "<="> {
  let laws = [SelfInverse<Bits, "true">];
}

def Vyre_GtOp : Vyre_CompareOp<144, "gt", "Greater", ">"> {
  let laws = [SelfInverse<Scalars, "false">, Monotone<Scalars, "left">];
}

def Vyre_GeOp : Vyre_CompareOp<145, "ge", "Greater or equal", ">="> {
  let laws = [SelfInverse<Bits, "true">, Monotone<Scalars, "left">];
}

def Vyre_SelectOp : Vyre_ScalarOp<146, "select", "Choice", Scalars,
    [Slot<"condition", "bool">, Slot<"x">, Slot<"y">]> {
  let description = "`x` if `condition` is true, else `y`. It keeps bits.";
}

def Vyre_CastOp : Vyre_UnaryOp<147, "cast", "Conversion by value", Scalars, "U"> {
  let description = [{
    Converts between any two types, as in `cast %x : f32 to i32`.

    - To `bool`: `x != 0`. From `bool`: 0 or 1.
    - Integer to integer: the value, wrapped.
    - Float to integer: truncated, and clamped to the range. NaN gives 0.
    - To a float: the value, rounded once.
  }];
}

def Vyre_BitcastOp : Vyre_UnaryOp<148, "bitcast", "Conversion by bits", Numbers,
                                  "U"> {
  let description = [{
    The same bits as another type of the same width, as in
    `bitcast %x : f32 to u32`.
  }];
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

def Vyre_SqrtOp : Vyre_UnaryOp<160, "sqrt", "Square root", Floats> {
  let description = "The square root; -0 for -0, and NaN below that.";
}

def Vyre_FmaOp : Vyre_ScalarOp<161, "fma", "Fused multiply-add", Floats,
    [Slot<"x">, Slot<"y">, Slot<"z">]> {
  let description = "`x * y + z`, rounded once.";
}

def Vyre_CopysignOp : Vyre_BinaryOp<162, "copysign", "Sign transfer", Floats> {
  let description = "The bits of `x`, with the sign bit of `y`.";
  let laws = [Associative<Floats>, Idempotent<Floats>,
              DeMorgan<Floats, "neg", "copysign">];
}

def Vyre_FloorOp : Vyre_UnaryOp<163, "floor", "Round down", Floats> {
  let description = "The greatest integer not above `x`, with the sign of `x`.";
  let laws = [Idempotent<Floats>, Monotone<Floats>];
}

def Vyre_CeilOp : Vyre_UnaryOp<164, "ceil", "Round up", Floats> {
  let description = "The least integer not below `x`, with the sign of `x`.";
  let laws = [Idempotent<Floats>, Monotone<Floats>];
}

def Vyre_TruncOp : Vyre_UnaryOp<165, "trunc", "Round towards zero", Floats> {
  let description = "The integer part of `x`, with the sign of `x`.";
  let laws = [Idempotent<Floats>, Monotone<Floats>];
}

def Vyre_RoundOp : Vyre_UnaryOp<166, "round", "Round, ties away from zero",
                                Floats> {
  let description = [{
    The nearest integer, with the sign of `x`. A tie goes away from zero.
  }];
  let laws = [Idempotent<Floats>, Monotone<Floats>];
}

def Vyre_RoundEvenOp : Vyre_UnaryOp<167, "round_even", "Round, ties to even",
                                    Floats> {
  let description = [{
    The nearest integer, with the sign of `x`. A tie goes to the even one.
  }];
  let laws = [Idempotent<Floats>, Monotone<Floats>];
}

def Vyre_MinnumOp : Vyre_BinaryOp<168, "minnum", "Minimum of numbers", Floats> {
  let description = [{
    The lesser operand, ignoring a NaN, quiet or signalling; NaN if both are.
    -0 is below +0.
  }];
  let laws = [Commutative<Floats>, Associative<Floats>,
              Absorbing<Floats, "-inf">, Monotone<Floats>];
}

def Vyre_MaxnumOp : Vyre_BinaryOp<169, "maxnum", "Maximum of numbers", Floats> {
  let description = [{
    The greater operand, ignoring a NaN, quiet or signalling; NaN if both are.
    -0 is below +0.
  }];
  let laws = [Commutative<Floats>, Associative<Floats>,
              Absorbing<Floats, "inf">, Monotone<Floats>];
}

def Vyre_CanonicalizeOp : Vyre_UnaryOp<170, "canonicalize", "Canonical form",
                                       Floats> {
  let description = "`x`, or the canonical NaN if `x` is any NaN.";
  let laws = [Idempotent<Floats>, Monotone<Floats>, Distributive<Floats, "min">,
              Distributive<Floats, "max">];
}
