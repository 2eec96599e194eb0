#include "backends/schedule/Combiners.h"

#include "dialects/Literal.h"

using namespace mlir;
using namespace vyre;

int64_t vyre::getTupleBytes(TypeRange types) {
  int64_t bytes = 0;
  for (Type type : types)
    bytes += getByteSize(getDataType(type));
  return bytes;
}

std::optional<SmallVector<Opcode>> vyre::matchScalarOps(Region &combiner) {
  OperandRange results = getYielded(combiner);
  SmallVector<Opcode> opcodes;
  for (auto [position, result] : llvm::enumerate(results)) {
    Operation *op = result.getDefiningOp();
    const OpInfo *info = lookupOp(op);
    Values pair{combiner.getArgument(position),
                combiner.getArgument(results.size() + position)};
    if (!info ||
        !info->hasLaw(AlgebraicLaw::Commutative, getDataType(result)) ||
        !std::is_permutation(pair.begin(), pair.end(), op->operand_begin(),
                             op->operand_end()))
      return std::nullopt;
    opcodes.push_back(info->opcode);
  }
  return opcodes;
}

bool vyre::isOrderFree(Region &combiner) {
  std::optional<SmallVector<Opcode>> opcodes = matchScalarOps(combiner);
  return opcodes &&
         llvm::all_of(llvm::zip_equal(*opcodes, getYielded(combiner)),
                      [](auto each) {
                        auto [opcode, result] = each;
                        return lookupOp(opcode)->hasLaw(
                            AlgebraicLaw::Associative, getDataType(result));
                      });
}

bool vyre::isPlain(Region &combiner) {
  auto ops = combiner.front().without_terminator();
  return llvm::hasNItemsOrLess(ops, 24) && llvm::all_of(ops, [](Operation &op) {
           const OpInfo *info = lookupOp(&op);
           return isa<ConstOp>(op) || (info && info->isScalar());
         });
}

std::optional<uint64_t> vyre::getNeutralBits(Opcode opcode, DataType type) {
  uint64_t ones = llvm::maxUIntN(getBitWidth(type));
  uint64_t sign = ones - ones / 2;
  if (isFloat(type)) {
    if (opcode == Opcode::Min || opcode == Opcode::Max)
      return APFloat::getInf(getSemantics(type), opcode == Opcode::Max)
          .bitcastToAPInt()
          .getZExtValue();
    return opcode == Opcode::Add ? std::optional(sign) : std::nullopt;
  }
  uint64_t lowest = isSigned(type) ? sign : 0;
  for (auto [known, bits] : {std::pair<Opcode, uint64_t>{Opcode::Add, 0},
                             {Opcode::Mul, 1},
                             {Opcode::Or, 0},
                             {Opcode::Xor, 0},
                             {Opcode::And, ones},
                             {Opcode::Max, lowest},
                             {Opcode::Min, lowest ^ ones}})
    if (known == opcode)
      return bits;
  return std::nullopt;
}

std::optional<SmallVector<uint64_t>>
vyre::getNeutralBits(ArrayRef<Opcode> opcodes, TypeRange types) {
  SmallVector<uint64_t> tuple;
  for (auto [opcode, type] : llvm::zip_equal(opcodes, types)) {
    std::optional<uint64_t> bits = getNeutralBits(opcode, getDataType(type));
    if (!bits)
      return std::nullopt;
    tuple.push_back(*bits);
  }
  return tuple;
}

Values vyre::createNeutral(SchedBuilder &b, Region &combiner) {
  SmallVector<Type> types = getTupleTypes(combiner);
  std::optional<SmallVector<Opcode>> opcodes = matchScalarOps(combiner);
  std::optional<SmallVector<uint64_t>> tuple =
      opcodes ? getNeutralBits(*opcodes, types) : std::nullopt;
  Values neutral;
  if (tuple)
    for (auto [type, bits] : llvm::zip_equal(types, *tuple))
      neutral.push_back(b.constant(getDataType(type), bits));
  return neutral;
}

Values Tree::combineIf(Value hasRight, ValueRange left,
                       ValueRange right) const {
  Values both = combine(left, right);
  return hasRight ? b.select(hasRight, both, left) : both;
}

Values Tree::reduce(int64_t count, function_ref<Values(int64_t)> getLeaf,
                    Value room, int64_t step) const {
  // Depth first, so that few values are live at once.
  auto build = [&](auto &self, int64_t first, int64_t size) -> Values {
    if (size == 1)
      return getLeaf(first);
    int64_t second = first + (isHalving ? count / size : size / 2);
    Values left = self(self, first, size / 2);
    Values right = self(self, second, size / 2);
    return combineIf(room ? b.gt(room, second * step) : Value(), left, right);
  };
  return build(build, 0, count);
}

/// Sklansky's network: at each level, the upper half of every run takes the
/// whole of the lower half on its left.
void Tree::scan(MutableArrayRef<Values> elements,
                function_ref<Values(ValueRange)> getLast) const {
  for (size_t half = 1; half < elements.size(); half *= 2)
    for (size_t middle = half; middle < elements.size(); middle += 2 * half) {
      Values lower = getLast(elements[middle - 1]);
      for (Values &element : elements.slice(middle, half))
        element = combine(lower, element);
    }
}
