// Flushing cannot change an op that meets no subnormal, or in which a subnormal
// is lost beside a large constant. The second covers the steps of a polynomial.
//
// Rounding keeps a value's grain, and a value whose grain is the exponent of a
// normal number is never subnormal.

#include "backends/floats/Subnormals.h"

#include "dialects/Literal.h"
#include "dialects/Ops.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::floats;

static constexpr int unbounded = SubnormalAnalysis::unbounded;
/// How many ops one question about a value may visit.
static constexpr int visitLimit = 128;

static const llvm::fltSemantics &getFormat(Value value) {
  return getSemantics(getDataType(value));
}
int floats::getPrecision(Value value) {
  return static_cast<int>(APFloat::semanticsPrecision(getFormat(value)));
}
int floats::getLeastNormal(Value value) {
  return APFloat::semanticsMinExponent(getFormat(value));
}

static std::optional<APFloat> getConstant(Value value) {
  std::optional<uint64_t> bits = getConstantBits(value);
  if (!bits)
    return std::nullopt;
  return APFloat(getFormat(value),
                 APInt(getBitWidth(getDataType(value)), *bits));
}

/// The operands of which the op's result is one, but for its sign or a NaN.
static ValueRange getAlternatives(Value value) {
  Operation *op = value.getDefiningOp();
  switch (op ? getOpcode(op) : Opcode::None) {
  case Opcode::Neg:
  case Opcode::Abs:
  case Opcode::Copysign:
  case Opcode::Canonicalize:
    return op->getOperands().take_front();
  case Opcode::Select:
  case Opcode::Min:
  case Opcode::Max:
  case Opcode::Minnum:
  case Opcode::Maxnum:
    return op->getOperands().take_back(2);
  default:
    return {};
  }
}

/// An e such that |value| < 2^e, unless it is a NaN, whenever `subnormal` is
/// subnormal.
static int getCeiling(Value value, Value subnormal, int &visits) {
  if (value == subnormal)
    return getLeastNormal(value);
  if (std::optional<APFloat> constant = getConstant(value))
    return std::clamp(ilogb(*constant), -unbounded, unbounded) + 1;
  Operation *op = value.getDefiningOp();
  if (!op || ++visits > visitLimit)
    return unbounded;
  auto of = [&](unsigned position) {
    return getCeiling(op->getOperand(position), subnormal, visits);
  };
  auto ofProduct = [&] {
    int x = of(0), y = of(1);
    return std::max(x, y) >= unbounded ? unbounded : x + y;
  };
  // Each result gains a binade, since it may round up to its bound.
  int ceiling = -unbounded;
  switch (getOpcode(op)) {
  case Opcode::Add:
  case Opcode::Sub:
    ceiling = std::max(of(0), of(1)) + 2;
    break;
  case Opcode::Mul:
    ceiling = ofProduct() + 1;
    break;
  case Opcode::Fma:
    ceiling = std::max(ofProduct(), of(2)) + 2;
    break;
  default:
    if (getAlternatives(value).empty())
      return unbounded;
    for (Value alternative : getAlternatives(value))
      ceiling = std::max(ceiling, getCeiling(alternative, subnormal, visits));
  }
  if (ceiling > APFloat::semanticsMaxExponent(getFormat(value)))
    return unbounded;
  return std::max(ceiling, getLeastNormal(value));
}

bool SubnormalAnalysis::isNeverSubnormal(Value value) const {
  return get(value).grain >= getLeastNormal(value);
}

bool SubnormalAnalysis::absorbs(Value term, int ceiling) const {
  return ceiling <= get(term).floor - getPrecision(term) - 1;
}

SubnormalAnalysis::Facts SubnormalAnalysis::get(Value value) const {
  if (!isFloat(getDataType(value)))
    return {0, -unbounded};
  Facts facts = known.lookup(value);
  facts.grain = std::clamp(
      facts.grain, getLeastNormal(value) - getPrecision(value) + 1, unbounded);
  return facts;
}

SubnormalAnalysis::Facts SubnormalAnalysis::derive(Operation *op) const {
  Value result = op->getResult(0);
  int precision = getPrecision(result);
  if (std::optional<APFloat> constant = getConstant(result)) {
    if (!constant->isFiniteNonZero())
      return {unbounded, constant->isZero() ? -unbounded : unbounded};
    int exponent = ilogb(*constant);
    int zeros = std::min<int>(constant->bitcastToAPInt().countr_zero(),
                              constant->isDenormal() ? 0 : precision - 1);
    return {exponent - precision + 1 + zeros, exponent};
  }

  auto of = [&](unsigned position) { return get(op->getOperand(position)); };
  // A sum is near a large term, or else its other term is large as well.
  switch (getOpcode(op)) {
  case Opcode::Add:
  case Opcode::Sub:
    return {std::max(std::min(of(0).grain, of(1).grain),
                     std::max(of(0).floor, of(1).floor) - precision)};
  case Opcode::Mul:
    return {of(0).grain + of(1).grain};
  case Opcode::Fma:
    return {std::max(std::min(of(0).grain + of(1).grain, of(2).grain),
                     of(2).floor - (2 * precision))};
  case Opcode::Cast:
    return {of(0).grain};
  case Opcode::Sqrt:
    return {(of(0).grain / 2) - precision};
  case Opcode::Floor:
  case Opcode::Ceil:
  case Opcode::Trunc:
  case Opcode::Round:
  case Opcode::RoundEven:
    return {0};
  default:
    break;
  }
  if (getAlternatives(result).empty())
    return {};
  Facts facts{unbounded, unbounded};
  for (Value alternative : getAlternatives(result)) {
    facts.grain = std::min(facts.grain, get(alternative).grain);
    facts.floor = std::min(facts.floor, get(alternative).floor);
  }
  return facts;
}

void SubnormalAnalysis::record(Operation *op) {
  if (op->getNumResults() != 1 || !lookupOp(op) ||
      !isa<FloatType>(op->getResult(0).getType()))
    return;
  Facts facts = derive(op);
  known[op->getResult(0)] = facts;
}

bool SubnormalAnalysis::isLostIfSubnormal(Value factor, Value other,
                                          Value term) const {
  int visits = 0;
  if (isNeverSubnormal(factor))
    return true;
  int ceiling = getCeiling(other, factor, visits);
  return ceiling < unbounded && absorbs(term, ceiling + getLeastNormal(factor));
}

bool SubnormalAnalysis::isFlushProof(Operation *op) const {
  auto isOrdinary = [&](Value value) {
    return !isa<FloatType>(value.getType()) || isNeverSubnormal(value);
  };
  auto isNormal = [&](Value value) {
    return get(value).floor >= getLeastNormal(value);
  };
  auto absorbsSubnormals = [&](Value term) {
    return absorbs(term, getLeastNormal(term));
  };
  if (!isOrdinary(op->getResult(0)) &&
      llvm::is_contained({Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Div,
                          Opcode::Rem, Opcode::Fma, Opcode::Cast},
                         getOpcode(op)))
    return false;
  OperandRange operands = op->getOperands();
  if (llvm::all_of(operands, isOrdinary))
    return true;

  switch (getOpcode(op)) {
  case Opcode::Add:
  case Opcode::Sub:
    return llvm::any_of(operands, absorbsSubnormals);
  case Opcode::Fma:
    return isNeverSubnormal(operands[2]) &&
           isLostIfSubnormal(operands[0], operands[1], operands[2]) &&
           isLostIfSubnormal(operands[1], operands[0], operands[2]);
  case Opcode::Eq:
  case Opcode::Ne:
    return operands[0] == operands[1] || llvm::any_of(operands, isNormal);
  case Opcode::Lt:
  case Opcode::Le:
  case Opcode::Gt:
  case Opcode::Ge:
    return llvm::any_of(operands, isNormal);
  default:
    return false;
  }
}

static constexpr llvm::StringLiteral vouchedAttrName = "sched.flush_proof";

void floats::markFlushProof(Operation *op) {
  op->setDiscardableAttr(vouchedAttrName, UnitAttr::get(op->getContext()));
}

DenseSet<Operation *> floats::findFlushProofOps(Operation *root) {
  SubnormalAnalysis analysis;
  DenseSet<Operation *> found;
  root->walk([&](Operation *op) {
    analysis.record(op);
    const OpInfo *info = lookupOp(op);
    if (info && info->isScalar()) {
      Type type = op->getOperands().back().getType();
      if ((type.isF32() || type.isF64()) &&
          (op->getDiscardableAttr(vouchedAttrName) ||
           analysis.isFlushProof(op)))
        found.insert(op);
    }
  });
  return found;
}
