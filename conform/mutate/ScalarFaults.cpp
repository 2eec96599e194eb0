// Each of these is a false equation, applied from left to right.

#include "conform/mutate/Fault.h"
#include "dialects/Equation.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::conform;
using enum DataType;

namespace {
struct FalseRule {
  const char *name;
  const char *equation;
  DataType t;
  DataType u = NonExhaustive;
  /// The op whose cases run first; by default the outermost one on the left.
  const char *likelyOp = nullptr;
};
} // namespace

// clang-format off
static constexpr FalseRule rules[] = {
    {"signed-shift-for-unsigned", "shr(x, y) -> cast<T>(shr(cast<U>(x), cast<U>(y)))", U16, I16},
    {"signed-comparison-for-unsigned", "lt(x, y) -> lt(cast<U>(x), cast<U>(y))", U64, I64},
    {"signed-division-for-unsigned", "div(x, y) -> cast<T>(div(cast<U>(x), cast<U>(y)))", U32, I32},
    {"unsigned-mul-high-for-signed", "mul_high(x, y) -> cast<T>(mul_high(cast<U>(x), cast<U>(y)))", I64, U64},
    {"unmasked-shift", "shl(x, y) -> select(lt(y, width), shl(x, y), 0)", U32},
    {"narrow-shift-masked-as-wide", "shr(x, y) -> cast<T>(shr(cast<U>(x), cast<U>(y)))", U8, U32},
    {"shift-folded-into-widening", "cast<U>(shl(x, y)) -> shl(cast<U>(x), cast<U>(y))", I32, I64, "known"},
    {"remainder-takes-the-divisors-sign", "rem(x, y) -> rem(add(rem(x, y), y), y)", I32},
    {"quotient-by-zero-is-all-ones", "div(x, y) -> select(eq(y, 0), ones, div(x, y))", U64},
    {"remainder-by-zero-is-zero", "rem(x, y) -> select(eq(y, 0), y, rem(x, y))", I16},
    {"overflowing-quotient-saturates", "div(x, y) -> select(and(eq(x, lowest), eq(y, ones)), not(x), div(x, y))", I64},
    {"signed-halving-by-a-shift", "div(x, 2) -> shr(x, 1)", I64},
    {"clz-of-zero-is-minus-one", "clz(x) -> select(eq(x, 0), not(x), clz(x))", U32},
    {"popcount-of-the-low-word", "popcount(x) -> cast<T>(popcount(cast<U>(x)))", U64, U32},
    {"saturating-sum-wraps", "add_sat(x, y) -> add(x, y)", I8},
    {"overflow-assumed-away", "gt(add(x, y), x) -> gt(y, 0)", I32, NonExhaustive, "known"},
    {"byte-to-float-is-signed", "cast<U>(x) -> cast<U>(cast<i8>(x))", U8, F32},
    {"nan-converts-to-the-lowest-integer", "cast<U>(x) -> select(ne(x, x), lowest, cast<U>(x))", F32, I64},
    {"float-to-unsigned-wraps", "cast<U>(x) -> cast<U>(cast<i64>(x))", F32, U32},
    {"f64-to-f16-rounds-twice", "cast<U>(x) -> cast<U>(cast<f32>(x))", F64, F16},
    {"i64-to-f32-rounds-twice", "cast<U>(x) -> cast<U>(cast<f64>(x))", I64, F32},
    {"u32-to-bf16-rounds-twice", "cast<U>(x) -> cast<U>(cast<f32>(x))", U32, BF16},
    {"bf16-fma-rounds-twice", "fma(x, y, z) -> cast<T>(fma(cast<U>(x), cast<U>(y), cast<U>(z)))", BF16, F32},
    {"contracted-multiply-add", "add(mul(x, y), z) -> fma(x, y, z)", F32, NonExhaustive, "known"},
    {"contracted-multiply-subtract", "sub(mul(x, y), z) -> fma(x, y, neg(z))", F64, NonExhaustive, "known"},
    {"unfused-fma", "fma(x, y, z) -> add(mul(x, y), z)", F32},
    {"distributed-product", "mul(add(x, y), z) -> add(mul(x, z), mul(y, z))", F32, NonExhaustive, "known"},
    {"regrouped-sum", "sub(add(x, y), y) -> x", F32, NonExhaustive, "known"},
    {"flushed-result", "mul(x, y) -> select(lt(abs(mul(x, y)), 0x00800000), mul(mul(x, y), 0), mul(x, y))", F32},
    {"flushed-operand", "add(x, y) -> add(x, select(lt(abs(y), 0x0010000000000000), mul(y, 0), y))", F64},
    {"division-by-a-reciprocal", "div(x, y) -> mul(x, div(1, y))", F32},
    {"remainder-by-formula", "rem(x, y) -> sub(x, mul(y, trunc(div(x, y))))", F32},
    {"square-root-in-f32", "sqrt(x) -> cast<T>(sqrt(cast<U>(x)))", F64, F32},
    {"min-drops-a-nan", "min(x, y) -> minnum(x, y)", F32},
    {"maxnum-keeps-a-nan", "maxnum(x, y) -> max(x, y)", F16},
    {"max-ignores-the-sign-of-zero", "max(x, y) -> select(eq(x, y), x, max(x, y))", F64},
    {"adding-zero-folded", "add(x, 0) -> canonicalize(x)", F32},
    {"times-one-folded", "mul(x, 1) -> x", F32},
    {"difference-from-itself-folded", "sub(x, x) -> copysign(0, abs(x))", F32, NonExhaustive, "known"},
    {"ordered-not-equal", "ne(x, y) -> or(lt(x, y), gt(x, y))", F32},
    {"round-by-adding-a-half", "round(x) -> copysign(floor(add(abs(x), 0.5)), x)", F32},
    {"round-even-ties-away", "round_even(x) -> round(x)", F64},
    {"negation-as-subtraction", "neg(x) -> sub(-0.0, x)", F32},
    {"tanh-overflows-inside", "tanh(x) -> select(gt(x, 44.5), nan, tanh(x))", F32},
};
// clang-format on

/// Binds the variables of a term to the values that stand in their places.
static bool match(const Equation &rule, TermId id, mlir::Value value,
                  Values &variables) {
  const Term &term = rule.terms[id];
  if (getDataType(value) != term.type)
    return false;
  if (term.kind == Term::Kind::Constant)
    return getConstantBits(value) == term.value;
  if (term.kind == Term::Kind::Variable) {
    mlir::Value &bound = variables[term.value];
    if (!bound)
      bound = value;
    return bound == value;
  }
  mlir::Operation *op = value.getDefiningOp();
  return getOpcode(op) == term.opcode &&
         llvm::all_of(llvm::zip_equal(term.operands, op->getOperands()),
                      [&](auto pair) {
                        auto [operand, given] = pair;
                        return match(rule, operand, given, variables);
                      });
}

static bool rewrite(const Equation &rule, mlir::Operation *op) {
  Values variables(rule.variables.size());
  if (getOpcode(op) != rule.terms[rule.left[0]].opcode ||
      !match(rule, rule.left[0], op->getResult(0), variables))
    return false;
  IrBuilder builder(op);
  op->getResult(0).replaceAllUsesWith(
      buildTerms(builder, rule, variables)[rule.right[0]]);
  op->erase();
  return true;
}

Result<std::vector<InjectedFault>> conform::listScalarFaults() {
  std::vector<InjectedFault> faults;
  for (const FalseRule &rule : rules) {
    VYRE_LET(equation, parseEquation(rule.equation, rule.t, rule.u));
    const OpInfo &root = *lookupOp(equation.terms[equation.left[0]].opcode);
    // Constants are in place after inlining, but compositions are gone.
    faults.push_back(
        {.name = rule.name,
         .after = root.composition.empty() ? "inline" : "check-capabilities",
         .inject = std::bind_front(rewrite, equation),
         .likelyOp = rule.likelyOp ? rule.likelyOp : root.name.str(),
         .likelyType = std::string(getName(rule.t))});
  }
  return faults;
}
