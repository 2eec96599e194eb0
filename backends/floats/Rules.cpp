#include "backends/floats/Rules.h"

#include "dialects/Ops.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::floats;

namespace {
using Types = std::vector<DataType>;

/// A rule's test, given the device's support for the op's format.
using Applies = bool (*)(const FloatSupport &);

struct OpRule {
  std::vector<Opcode> opcodes;
  Types types;
  Applies applies;
  Replacement replacement;
};

struct CastRule {
  Types from;
  /// Empty for any type.
  Types to;
  Applies applies;
  Replacement replacement;
};

using enum Body;
using enum Opcode;
constexpr DataType f16 = DataType::F16;
constexpr DataType bf16 = DataType::BF16;
constexpr DataType f32 = DataType::F32;
constexpr DataType f64 = DataType::F64;
} // namespace

static bool always(const FloatSupport &) { return true; }
static bool flushes(const FloatSupport &has) { return !has.subnormals; }
template <bool FloatSupport::*feature>
static bool lacks(const FloatSupport &has) {
  return !(has.*feature);
}
template <bool FloatSupport::*feature>
static bool onlyFlushes(const FloatSupport &has) {
  return has.*feature && !has.subnormals;
}
template <bool FloatSupport::*feature>
static bool isInexact(const FloatSupport &has) {
  return !(has.*feature) || !has.subnormals;
}
template <bool FloatSupport::*feature>
static bool canRefine(const FloatSupport &has) {
  return !(has.*feature) && has.fma;
}

static Replacement call(StringRef file, Body body, StringRef function = {}) {
  return {std::nullopt, file, function, body};
}
static Replacement through(DataType type, Body body) {
  return {type, {}, {}, body};
}

/// The first rule that matches is used.
static ArrayRef<OpRule> getOpRules() {
  constexpr auto divide = &FloatSupport::divide;
  constexpr auto sqrt = &FloatSupport::sqrt;
  constexpr auto fma = &FloatSupport::fma;
  static const std::vector<Opcode> ordering = {Eq, Ne,  Lt,  Le,     Gt,
                                               Ge, Min, Max, Minnum, Maxnum};
  // Rounding these twice, first to over twice the precision, does no harm.
  static const std::vector<Opcode> widenable = {
      Add, Sub, Mul, Div, Rem, Sqrt, Floor, Ceil, Trunc, Round, RoundEven};
  static const OpRule rules[] = {
      {ordering, {f16, bf16}, always, call("Order", Native)},
      {widenable, {f16}, always, through(f32, Unflushed)},
      {widenable, {bf16}, always, through(f32, Exact)},
      {{Fma}, {f16}, always, {f32, "Wide", "fma_to_odd", Unflushed}},
      {{Fma}, {bf16}, always, {f64, "Wide", "fma_to_odd", Exact}},

      {{Round}, {f32, f64}, always, call("Wide", Unflushed)},
      {{Rem}, {f32}, always, through(f64, Exact)},
      {{Rem}, {f64}, always, call("Soft", Native)},

      {ordering, {f32, f64}, flushes, call("Order", Native)},
      {{Add, Sub, Floor, Ceil}, {f32, f64}, flushes, call("Flush", Native)},
      {{Sqrt}, {f32, f64}, onlyFlushes<sqrt>, call("Flush", Native)},
      {{Mul}, {f32, f64}, flushes, call("Flush", Guard)},
      {{Div}, {f32, f64}, onlyFlushes<divide>, call("Flush", Guard)},
      {{Fma}, {f32, f64}, onlyFlushes<fma>, call("Flush", Guard)},
      {{Div}, {f32}, canRefine<divide>, call("Refine", Guard)},
      {{Sqrt}, {f32}, canRefine<sqrt>, call("Refine", Guard)},

      {{Mul}, {f32}, flushes, through(f64, Exact)},
      {{Div}, {f32}, isInexact<divide>, through(f64, Exact)},
      {{Sqrt}, {f32}, isInexact<sqrt>, through(f64, Exact)},
      {{Fma}, {f32}, isInexact<fma>, {f64, "Wide", "fma_to_odd", Exact}},
      {{Mul}, {f64}, flushes, call("Soft", Native)},
      {{Div}, {f64}, isInexact<divide>, call("Soft", Native)},
      {{Sqrt}, {f64}, isInexact<sqrt>, call("Soft", Native)},
      {{Fma}, {f64}, isInexact<fma>, call("Soft", Native)},
  };
  return rules;
}

static ArrayRef<CastRule> getCastRules() {
  using enum DataType;
  constexpr auto wide = &FloatSupport::wideConversions;
  static const Types longs = {I64, U64, Index};
  static const Types shorts = {Bool, I8, U8, I16, U16};
  static const CastRule rules[] = {
      {{f16, bf16}, {Bool}, always, call("Order", Native, "is_nonzero")},
      {{f16, bf16}, {f32}, always, call("Narrow", Native, "widen")},
      {{f32}, {f16}, always, call("Narrow", Native, "to_f16")},
      {{f32}, {bf16}, always, call("Narrow", Native, "to_bf16")},
      {{f64}, {f16}, always, call("Narrow", Unflushed, "shorten")},
      {{f64}, {bf16}, always, call("Narrow", Exact, "shorten")},
      {{f16}, {}, always, through(f32, Unflushed)},
      {{bf16}, {}, always, through(f32, Exact)},
      {shorts, {f16, bf16}, always, through(f32, Unflushed)},
      // An integer that f32 rounds is beyond the range of f16.
      {{I32, U32, I64, U64, Index}, {f16}, always, through(f32, Unflushed)},
      {{I32, U32}, {bf16}, always, through(f64, Unflushed)},
      {longs, {bf16}, always, call("Long", Unflushed, "to_odd")},

      {longs, {f32}, lacks<wide>, call("Long", Native, "to_odd")},
      {longs, {f64}, lacks<wide>, call("Long", Native, "to_f64")},
      {{f32, f64}, {Bool}, flushes, call("Order", Native, "is_nonzero")},
      {{f32}, {f64}, flushes, call("Flush", Native, "to_f64")},
      {{f64}, {f32}, flushes, call("Flush", Native, "to_f32")},
  };
  return rules;
}

const Replacement *floats::findReplacement(Operation *op,
                                           const Situation &situation) {
  const OpInfo *info = lookupOp(op);
  if (!info || !info->hasSignature || !info->isScalar())
    return nullptr;
  DataType from = getDataType(op->getOperands().back());
  DataType to = getDataType(op->getResult(0));
  const FloatSupport &support =
      from == f32 || to == f32 ? situation.traits.f32 : situation.traits.f64;

  if (info->opcode == Cast) {
    for (const CastRule &rule : getCastRules())
      if (llvm::is_contained(rule.from, from) &&
          (rule.to.empty() || llvm::is_contained(rule.to, to)) &&
          rule.applies(support))
        return &rule.replacement;
    return nullptr;
  }
  for (const OpRule &rule : getOpRules())
    if (llvm::is_contained(rule.types, from) &&
        llvm::is_contained(rule.opcodes, info->opcode) &&
        rule.applies(support) &&
        !(situation.isSlowPath && rule.replacement.body == Guard))
      return &rule.replacement;
  return nullptr;
}
