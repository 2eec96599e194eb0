#include "dialects/analysis/IntegerSystem.h"

#include "dialects/analysis/Nests.h"

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "mlir/Analysis/Presburger/Simplex.h"

using namespace mlir;
using namespace vyre;

static constexpr unsigned smallBits = 60;
/// These bound the time that one system takes. Beyond the second, only rational
/// solutions are looked for, and beyond the first, the answer is "not empty".
static constexpr size_t maxVariableCount = 48;
static constexpr size_t maxIntegerVariableCount = 10;
static constexpr unsigned maxGuardDepth = 6;

IntegerSystem::IntegerSystem(Dependences &context, Operation *first,
                             Operation *second, bool mayAssume)
    : context(context), mayAssume(mayAssume) {
  addContext(first, 0);
  if (second)
    addContext(second, 1);
}

static bool isAtom(const Polynomial &value) {
  const Polynomial::Terms &terms = value.getTerms();
  return terms.size() == 1 && terms.begin()->first.size() == 1 &&
         terms.begin()->second == 1;
}

bool IntegerSystem::admit(const Polynomial &value) {
  // An atom is its own value, however large.
  if (isAtom(value) || llvm::is_contained(admitted, value))
    return true;
  IsSmall small{value, smallBits};
  if (mayAssume
          ? !context.assume(small)
          : judge(small, context.algebra, context.scope) != Verdict::Proved)
    return false;
  admitted.push_back(value);
  return true;
}

IntegerSystem::Row IntegerSystem::getRow(const Polynomial &first,
                                         const Polynomial &second) {
  Row row(1);
  for (unsigned side : {0, 1})
    for (const auto &[monomial, scale] : (side ? second : first).getTerms()) {
      unsigned variable = 0;
      if (!monomial.empty()) {
        bool varies = llvm::any_of(
            monomial, [&](Atom atom) { return context.varies(atom); });
        auto [entry, isNew] = variables.try_emplace(
            {monomial, varies ? side : 0}, variables.size() + 1);
        variable = entry->second;
        if (isNew && monomial.size() == 1 &&
            variables.size() <= maxVariableCount)
          describe(monomial[0], side);
      }
      row.resize(std::max<size_t>(row.size(), variable + 1));
      row[variable] += side ? -scale : scale;
    }
  return row;
}

void IntegerSystem::addNonNegative(const Polynomial &value, unsigned side) {
  Row row = side ? getRow(0, value * -1) : getRow(value, 0);
  inequalities.push_back(std::move(row));
}

/// Adds what the op behind an atom says of it.
void IntegerSystem::describe(Atom atom, unsigned side) {
  Value value = context.algebra.getValue(atom);
  Operation *op = value.getDefiningOp();
  Polynomial self = Polynomial::of(atom);
  Ranges ranges;
  if (!getExtent(value) && ranges.get(value).low >= 0)
    addNonNegative(self, side);
  Opcode opcode = getOpcode(op);
  if (!isSigned(getDataType(value)) || getBitWidth(getDataType(value)) != 64 ||
      !llvm::is_contained({Opcode::Min, Opcode::Max, Opcode::Div, Opcode::Rem},
                          opcode))
    return;
  Polynomial x = context.algebra.expand(op->getOperand(0));
  Polynomial y = context.algebra.expand(op->getOperand(1));
  if (!admit(x) || !admit(y))
    return;
  if (opcode == Opcode::Min || opcode == Opcode::Max) {
    for (const Polynomial &operand : {x, y})
      addNonNegative(opcode == Opcode::Min ? operand - self : self - operand,
                     side);
    return;
  }
  int64_t divisor = y.getConstant().value_or(0);
  if (divisor <= 0)
    return;
  Polynomial remainder = opcode == Opcode::Rem ? self : x - self * divisor;
  // A remainder has the sign of its dividend.
  bool mayBeNegative = ranges.get(op->getOperand(0)).low < 0;
  addNonNegative(mayBeNegative ? remainder + y - 1 : remainder, side);
  addNonNegative(y - 1 - remainder, side);
  if (opcode == Opcode::Rem) {
    // The quotient is a variable with no atom, so its key is one that none has.
    Row row = side ? getRow(0, x - self) : getRow(x - self, 0);
    unsigned quotient = variables.size() + 1;
    variables[{{}, quotient}] = quotient;
    row.resize(quotient + 1);
    row[quotient] = divisor;
    equalities.push_back(std::move(row));
  }
}

void IntegerSystem::addGuard(Value condition, bool holds, unsigned side,
                             unsigned depth) {
  Operation *op = condition.getDefiningOp();
  Opcode opcode = getOpcode(op);
  if (depth == maxGuardDepth)
    return;
  if (opcode == Opcode::Not || opcode == (holds ? Opcode::And : Opcode::Or)) {
    for (Value operand : op->getOperands())
      addGuard(operand, holds != (opcode == Opcode::Not), side, depth + 1);
    return;
  }
  if (!llvm::is_contained({Opcode::Lt, Opcode::Le, Opcode::Gt, Opcode::Ge,
                           holds ? Opcode::Eq : Opcode::Ne},
                          opcode) ||
      !isSigned(getTypeOf(op)) || getBitWidth(getTypeOf(op)) != 64)
    return;
  Polynomial x = context.algebra.expand(op->getOperand(0));
  Polynomial y = context.algebra.expand(op->getOperand(1));
  if (!admit(x) || !admit(y))
    return;
  if (opcode == Opcode::Eq || opcode == Opcode::Ne) {
    addNonNegative(x - y, side);
    addNonNegative(y - x, side);
    return;
  }
  bool isGreater = (opcode == Opcode::Gt || opcode == Opcode::Ge) == holds;
  bool isStrict = (opcode == Opcode::Gt || opcode == Opcode::Lt) == holds;
  addNonNegative((isGreater ? x - y : y - x) - isStrict, side);
}

void IntegerSystem::addContext(Operation *op, unsigned side) {
  for (Value counter : getEnclosingCounters(op, side ? context.scope : nullptr))
    if (Value extent = getExtent(counter)) {
      Polynomial self = context.algebra.expand(counter);
      addNonNegative(self, side);
      Polynomial limit = context.algebra.expandExtent(extent);
      if (admit(limit))
        addNonNegative(limit - 1 - self, side);
    }
  for (; op != context.scope; op = op->getParentOp())
    if (auto branch = dyn_cast<IfOp>(op->getParentOp()))
      addGuard(branch.getCondition(),
               op->getParentRegion() == &branch.getThenRegion(), side, 0);
}

void IntegerSystem::addEquality(const Polynomial &first,
                                const Polynomial &second) {
  if (admit(first) && admit(second))
    delinearize(first, second);
}

void IntegerSystem::delinearize(const Polynomial &first,
                                const Polynomial &second) {
  auto isCounter = [&](Atom atom) {
    return context.varies(atom) || getExtent(context.algebra.getValue(atom));
  };
  SmallVector<Polynomial> strides;
  for (const Polynomial *index : {&first, &second})
    for (const auto &term : index->getTerms())
      for (Atom atom : llvm::make_filter_range(term.first, isCounter)) {
        Polynomial stride = index->divide(Polynomial::of(atom)).first;
        if (!stride.getConstant() && !stride.mentions(isCounter) &&
            !llvm::is_contained(strides, stride))
          strides.push_back(stride);
      }

  for (const Polynomial &stride : strides) {
    auto [row, column] = first.divide(stride);
    auto [otherRow, otherColumn] = second.divide(stride);
    // Division takes `i * n + (n - 1 - j)` for a place before row `i + 1`.
    SmallVector<int64_t, 2> carries{0};
    if (int64_t gap = (otherRow - row).getConstant().value_or(0);
        gap == 1 || gap == -1)
      carries.push_back(gap);
    for (int64_t carry : carries) {
      Polynomial shifted = otherColumn + stride * carry;
      if (admit(stride) && admit(column) && admit(shifted) &&
          isEmptyWith(getRow(column - stride, shifted)) &&
          isEmptyWith(getRow(column * -1 - stride, shifted * -1)) &&
          admit(row) && admit(otherRow - carry)) {
        Row columns = getRow(column, shifted);
        equalities.push_back(std::move(columns));
        return delinearize(row, otherRow - carry);
      }
    }
  }
  Row whole = getRow(first, second);
  equalities.push_back(std::move(whole));
}

bool IntegerSystem::isEmpty(Value counter, Trips trips) {
  Polynomial self = context.algebra.expand(counter) * -1;
  if (trips == Trips::Same) {
    Row same = getRow(self, self);
    equalities.push_back(std::move(same));
  }
  return isEmptyWith(trips == Trips::Earlier ? getRow(self - 1, self) : Row());
}

bool IntegerSystem::provesNonNegative(const Polynomial &value) {
  return admit(value) && isEmptyWith(getRow(value * -1 - 1, 0));
}

bool IntegerSystem::isEmptyWith(const Row &inequality) {
  size_t count = variables.size();
  if (count > maxVariableCount)
    return false;
  presburger::IntegerPolyhedron set(
      presburger::PresburgerSpace::getSetSpace(count));
  bool hasStrides = false;
  // The library wants the constant last.
  auto arrange = [&](Row row) {
    row.resize(count + 1);
    hasStrides |= llvm::any_of(ArrayRef(row).drop_front(), [](int64_t scale) {
      return scale < -1 || scale > 1;
    });
    std::rotate(row.begin(), row.begin() + 1, row.end());
    return row;
  };
  for (const Row &row : equalities)
    set.addEquality(arrange(row));
  for (const Row &row : inequalities)
    set.addInequality(arrange(row));
  set.addInequality(arrange(inequality));
  return set.isEmptyByGCDTest() || presburger::Simplex(set).isEmpty() ||
         (hasStrides && count <= maxIntegerVariableCount &&
          set.isIntegerEmpty());
}
