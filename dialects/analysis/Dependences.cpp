// The tests go from the cheapest: equal subscripts that fix the counter, a
// flattened index whose strides are its extents, the Presburger library, and
// last a run-time test of strides that are only known then.

#include "dialects/analysis/Dependences.h"

#include "dialects/analysis/Accesses.h"
#include "dialects/analysis/IntegerSystem.h"
#include "dialects/analysis/Nests.h"

using namespace mlir;
using namespace vyre;

/// A counter times a constant up to this does not wrap within 2^48 trips.
static constexpr int64_t maxPlainStride = 1 << 15;
/// How far a stride may exceed the extent below it, likewise.
static constexpr int64_t maxPadding = 16;
static constexpr size_t maxPairCount = 50'000;

static bool isPlain(int64_t stride) {
  return stride >= -maxPlainStride && stride <= maxPlainStride;
}

struct Dependences::Query {
  const Access &first;
  const Access &second;
  Value counter;
  Trips trips;
  /// The subscripts that both have, and that must be equal.
  SmallVector<std::pair<const Subscript *, const Subscript *>> equations = {};
};

SmallVector<Access> vyre::getAccessesTo(Value root, ArrayRef<Access> accesses) {
  return llvm::filter_to_vector(
      accesses, [&](const Access &access) { return access.root == root; });
}

bool Dependences::varies(Atom atom) const {
  return isInside(algebra.getValue(atom), scope);
}

bool Dependences::assume(const Assumption &assumption) {
  Verdict verdict = judge(assumption, algebra, scope);
  if (verdict == Verdict::Testable)
    assumptions.push_back(assumption);
  return verdict != Verdict::Unusable;
}

Subscript Dependences::getSubscript(Value index) {
  Operation *op = index.getDefiningOp();
  if (getOpcode(op) == Opcode::Cast && isInteger(getTypeOf(op)) &&
      isInside(index, scope)) {
    Value narrow = op->getOperand(0);
    Polynomial value = algebra.expand(narrow);
    if (value != Polynomial::of(algebra.getAtom(narrow)))
      return {value, getBitWidth(getTypeOf(op))};
  }
  return {algebra.expand(index)};
}

void Dependences::resolveViews(Access &access, Value buffer) {
  using Subscripts = decltype(access.subscripts);
  Subscripts &inner = access.subscripts;
  auto isWide = [](const std::optional<Subscript> &subscript) {
    return subscript && subscript->bits == 64;
  };
  std::optional<Subscript> flat;
  for (Operation *view; isView(view = buffer.getDefiningOp());) {
    buffer = view->getOperand(0);
    Subscripts outer(getRank(buffer));
    flat.reset();
    if (auto slice = dyn_cast<SliceOp>(view)) {
      for (auto [axis, offset] : llvm::enumerate(slice.getOffsets()))
        if (inner[axis]) {
          Polynomial step = slice.getSteps().empty()
                                ? 1
                                : algebra.expand(slice.getSteps()[axis]);
          outer[axis] = {algebra.expand(offset) + inner[axis]->value * step,
                         inner[axis]->bits};
        }
    } else if (auto transpose = dyn_cast<TransposeOp>(view)) {
      for (auto [axis, source] : llvm::enumerate(transpose.getAxes()))
        outer[source] = inner[axis];
    } else if (auto broadcast = dyn_cast<BroadcastOp>(view)) {
      for (auto [source, axis] : llvm::enumerate(broadcast.getAxes()))
        outer[source] = inner[axis];
    } else if (auto pick = dyn_cast<PickOp>(view)) {
      for (auto [axis, index] : llvm::enumerate(pick.getIndices()))
        outer[axis] = getSubscript(index);
      llvm::copy(inner, outer.begin() + pick.getIndices().size());
    } else if (llvm::all_of(inner, isWide)) {
      flat.emplace();
      for (auto [index, size] :
           llvm::zip_equal(inner, cast<ReshapeOp>(view).getSizes()))
        flat->value = flat->value * algebra.expand(size) + index->value;
      if (outer.size() == 1)
        outer[0] = std::exchange(flat, std::nullopt);
    }
    inner = std::move(outer);
  }
  inner.push_back(flat);
}

SmallVector<Access> Dependences::getAccesses(Operation *op) {
  SmallVector<Access> accesses;
  SymbolTableCollection symbols;
  op->walk([&](Operation *nested) {
    if (llvm::none_of(nested->getOperandTypes(), llvm::IsaPred<BufferType>))
      return;
    for (const BufferUse &use : getBufferUses(nested, symbols)) {
      Access access{nested,      nested,       getRootBuffer(use.buffer),
                    use.reads(), use.writes(), {}};
      if (isInside(access.root, op))
        continue;
      ValueRange indices;
      if (std::optional<Position> position = Position::of(nested)) {
        indices = position->indices;
      } else if (auto atomic = AtomicAccess::match(nested)) {
        indices = atomic->indices;
      } else if (auto scatter = dyn_cast<ScatterOp>(nested)) {
        access.site = &scatter.getBody().front().back();
        indices = access.site->getOperands().take_front(getRank(use.buffer));
      }
      access.subscripts.resize(getRank(use.buffer));
      for (auto [subscript, index] : llvm::zip(access.subscripts, indices))
        subscript = getSubscript(index);
      resolveViews(access, use.buffer);
      accesses.push_back(std::move(access));
    }
  });
  return accesses;
}

/// Decides by the subscripts that differ by a constant, if they suffice.
std::optional<bool> Dependences::compareAtoms(const Query &query) {
  Atom counter = algebra.getAtom(query.counter);
  // The atoms that a conflict forces to be equal in the two accesses.
  llvm::SmallDenseSet<Value> equal;
  std::optional<bool> answer;
  for (auto [first, second] : query.equations) {
    std::optional<int64_t> gap = (first->value - second->value).getConstant();
    if (!gap || first->bits != second->bits)
      continue;
    SmallVector<std::pair<Monomial, int64_t>> open;
    for (const auto &term : first->value.getTerms())
      if (llvm::any_of(term.first, [&](Atom atom) { return varies(atom); }))
        open.push_back(term);
    if (open.empty() && llvm::SignExtend64(*gap, first->bits) != 0)
      return false;
    if (open.size() != 1 || open[0].first.size() != 1)
      continue;
    Atom atom = open[0].first[0];
    int64_t stride = open[0].second;
    Value value = algebra.getValue(atom);
    if (first->bits < 64) {
      Range range = Ranges().get(value);
      if (*gap == 0 && stride % 2 != 0 && range.low >= 0 &&
          llvm::isUIntN(first->bits, range.high))
        equal.insert(value);
    } else if (*gap == 0 &&
               (stride % 2 != 0 || (getExtent(value) && isPlain(stride)))) {
      equal.insert(value);
    } else if (atom == counter && isPlain(stride) && isPlain(*gap)) {
      // The second access is `gap / stride` trips after the first.
      if (*gap % stride != 0 || query.trips == Trips::Same ||
          (query.trips == Trips::Earlier && *gap / stride < 0))
        return false;
      if (query.equations.size() == 1 &&
          query.first.site->getParentOp() == scope &&
          query.second.site->getParentOp() == scope &&
          !getConstantIndex(getExtent(query.counter)))
        answer = true;
    }
  }

  // A quotient and its remainder determine the dividend.
  for (bool grew = true; grew;) {
    grew = false;
    for (Value value : llvm::to_vector(equal)) {
      Operation *rem = value.getDefiningOp();
      if (getOpcode(rem) == Opcode::Rem &&
          !isInside(rem->getOperand(1), scope) &&
          llvm::any_of(rem->getOperand(0).getUsers(), [&](Operation *div) {
            return getOpcode(div) == Opcode::Div &&
                   llvm::equal(div->getOperands(), rem->getOperands()) &&
                   equal.contains(div->getResult(0));
          }))
        grew |= equal.insert(rem->getOperand(0)).second;
    }
  }
  if (query.trips == Trips::Earlier && equal.contains(query.counter))
    return false;
  return answer;
}

namespace {
/// An atom and its coefficient in an index.
struct Digit {
  Atom atom;
  Polynomial stride;
};

/// An index as a sum of digits, and the rest.
struct Digits {
  SmallVector<Digit> digits;
  Polynomial offset;

  /// Fails unless the index is linear in the atoms that `isDigit` picks.
  static std::optional<Digits> split(const Polynomial &index,
                                     function_ref<bool(Atom)> isDigit) {
    Digits result;
    for (const auto &[monomial, scale] : index.getTerms()) {
      size_t count = llvm::count_if(monomial, isDigit);
      if (count > 1)
        return std::nullopt;
      if (count == 0) {
        result.offset = result.offset + Polynomial(monomial, scale);
        continue;
      }
      Atom atom = *llvm::find_if(monomial, isDigit);
      if (!result.find(atom))
        result.digits.push_back(
            {atom, index.divide(Polynomial::of(atom)).first});
    }
    return result;
  }

  const Digit *find(Atom atom) const {
    const Digit *found = llvm::find_if(
        digits, [&](const Digit &digit) { return digit.atom == atom; });
    return found == digits.end() ? nullptr : found;
  }
};
} // namespace

/// Whether each stride is the one below it times that digit's extent, as in
/// `(i * m + j) * n + k`. Such an index wraps only after as many trips.
bool Dependences::isMixedRadix(const Query &query, const Polynomial &first,
                               const Polynomial &second,
                               bool freesOuterCounters) {
  auto isDigit = [&](Atom atom) {
    return varies(atom) ||
           (freesOuterCounters && getExtent(algebra.getValue(atom)));
  };
  std::optional<Digits> left = Digits::split(first, isDigit);
  std::optional<Digits> right = Digits::split(second, isDigit);
  if (!left || !right || left->digits.size() != right->digits.size())
    return false;
  Atom counter = algebra.getAtom(query.counter);
  std::optional<int64_t> gap = (left->offset - right->offset).getConstant();
  if (!gap || !isPlain(*gap) || !left->find(counter) || !right->find(counter) ||
      left->find(counter)->stride != right->find(counter)->stride)
    return false;

  auto getDigitExtent = [&](const Digit &digit) -> std::optional<Polynomial> {
    Value value = algebra.getValue(digit.atom);
    Value extent = getExtent(value);
    if (!extent)
      return std::nullopt;
    // A guard could skip nearly all the trips that a wrap would take.
    for (Operation *op = value.getParentRegion()->getParentOp();
         scope->isProperAncestor(op); op = op->getParentOp())
      if (isa<IfOp>(op) && isInside(op->getOperand(0), scope))
        return std::nullopt;
    return algebra.expandExtent(extent);
  };

  // `unit * count` exceeds all that the digits so far can add up to.
  std::optional<Polynomial> unit;
  Polynomial count;
  auto comesNext = [&](const Digit &digit) {
    return llvm::any_of(std::array{1, -1}, [&](int64_t sign) {
      Polynomial stride = digit.stride * sign;
      std::optional<int64_t> constant = stride.getConstant();
      if (!unit)
        return constant && *constant > std::abs(*gap) && isPlain(*constant) &&
               unit.emplace(stride) == stride;
      auto [padding, rest] = (stride - *unit * count).divide(*unit);
      constant = padding.getConstant();
      return rest == 0 && constant && *constant >= 0 &&
             *constant <= maxPadding && unit.emplace(stride) == stride;
    });
  };
  while (!left->digits.empty()) {
    Digit *digit = llvm::find_if(left->digits, comesNext);
    if (digit == left->digits.end())
      return false;
    Digit *partner = llvm::find_if(right->digits, [&](const Digit &other) {
      return other.stride == digit->stride &&
             (other.atom == counter) == (digit->atom == counter);
    });
    std::optional<Polynomial> extent = getDigitExtent(*digit);
    if (partner == right->digits.end() || !extent ||
        extent->mentions(isDigit) || extent != getDigitExtent(*partner))
      return false;
    count = *extent;
    left->digits.erase(digit);
    right->digits.erase(partner);
  }
  return true;
}

/// Assumes strides that keep the counter's trips apart, as in `i * lda + j`.
bool Dependences::isSeparated(const Query &query, const Polynomial &first,
                              const Polynomial &second) {
  auto isDigit = [&](Atom atom) { return varies(atom); };
  std::optional<Digits> left = Digits::split(first, isDigit);
  std::optional<Digits> right = Digits::split(second, isDigit);
  Atom counter = algebra.getAtom(query.counter);
  if (!left || !right || !left->find(counter) || !right->find(counter) ||
      left->find(counter)->stride != right->find(counter)->stride)
    return false;

  IsSeparated separated{{{left->find(counter)->stride, {query.counter}}}};
  Ranges ranges;
  auto addDigit = [&](const Digit &digit) {
    Value value = algebra.getValue(digit.atom);
    Range range = ranges.get(value);
    if (range.low < INT32_MIN)
      return false;
    IsSeparated::Digit added{
        digit.stride, {}, std::max<int64_t>(-range.low, 0)};
    if (hasUpperBound(value, scope))
      added.bounds.push_back(value);
    else if (range.high <= UINT32_MAX)
      added.slack += std::max<int64_t>(range.high, 0);
    else
      return false;
    separated.digits.push_back(std::move(added));
    return true;
  };
  // Two counters of one stride and extent differ as two values of one would.
  auto isTwin = [&](const Digit &a, const Digit &b) {
    Value extent = getExtent(algebra.getValue(a.atom));
    return a.stride == b.stride && b.atom != counter &&
           (a.atom == b.atom ||
            (extent && extent == getExtent(algebra.getValue(b.atom))));
  };
  for (const Digit &digit : left->digits) {
    if (digit.atom == counter)
      continue;
    Digit *twin = llvm::find_if(right->digits, [&](const Digit &other) {
      return isTwin(digit, other);
    });
    if (twin != right->digits.end())
      right->digits.erase(twin);
    if (!addDigit(digit))
      return false;
  }
  for (const Digit &digit : right->digits)
    if (digit.atom != counter && !addDigit(digit))
      return false;
  if (Polynomial gap = left->offset - right->offset; gap != 0) {
    // A lone counter with an unknown shift is too often a real dependence.
    if (separated.digits.size() == 1 &&
        separated.digits[0].stride.getConstant())
      return false;
    separated.digits.push_back({gap, {}, 1});
  }
  return assume(separated);
}

/// Atomics of one kind commute, so their order shows only in their results.
static bool areCommuting(Operation *first, Operation *second) {
  return first->getName() == second->getName() && first->use_empty() &&
         second->use_empty() &&
         getAtomicUpdate(getOpcode(first)) != Opcode::None &&
         lookupOp(first)->category == Category::A;
}

/// The value that a guard around `op` fixes `counter` at, or null.
static Value getOnlyTrip(Operation *op, Value counter, Operation *scope) {
  for (; op != scope; op = op->getParentOp())
    if (auto branch = dyn_cast<IfOp>(op->getParentOp())) {
      Operation *test = branch.getCondition().getDefiningOp();
      if (op->getParentRegion() == &branch.getThenRegion() &&
          getOpcode(test) == Opcode::Eq && test->getOperand(0) == counter &&
          !isInside(test->getOperand(1), scope))
        return test->getOperand(1);
    }
  return nullptr;
}

bool Dependences::mayConflict(const Access &first, const Access &second,
                              Value counter, Trips trips) {
  if (first.root != second.root || (!first.writes && !second.writes) ||
      areCommuting(first.op, second.op))
    return false;
  if (trips == Trips::Earlier)
    if (Value only = getOnlyTrip(first.site, counter, scope);
        only && only == getOnlyTrip(second.site, counter, scope))
      return false;
  Query query{first, second, counter, trips};
  for (auto [a, b] : llvm::zip_equal(first.subscripts, second.subscripts))
    if (a && b)
      query.equations.emplace_back(&*a, &*b);
  if (std::optional<bool> answer = compareAtoms(query))
    return *answer;

  SmallVector<std::pair<Polynomial, Polynomial>> wide;
  for (auto [a, b] : query.equations)
    if (a->bits == 64 && b->bits == 64)
      wide.emplace_back(a->value, b->value);
  auto anyAxis = [&](auto test) {
    return trips == Trips::Earlier && llvm::any_of(wide, [&](const auto &axis) {
             return test(axis.first, axis.second);
           });
  };
  if (anyAxis([&](const Polynomial &a, const Polynomial &b) {
        return isMixedRadix(query, a, b, false) ||
               isMixedRadix(query, a, b, true);
      }))
    return false;

  // Equal subscripts meet within a trip.
  bool areEqual = llvm::all_of(
      query.equations, [](auto pair) { return *pair.first == *pair.second; });
  if (areEqual && trips != Trips::Earlier)
    return true;
  if (exactTestsLeft != 0) {
    --exactTestsLeft;
    size_t assumed = assumptions.size();
    auto isEmpty = [&](bool mayAssume) {
      IntegerSystem system(*this, first.site, second.site, mayAssume);
      for (const auto &[a, b] : wide)
        system.addEquality(a, b);
      return system.isEmpty(counter, trips);
    };
    bool areApart = isEmpty(/*mayAssume=*/true);
    // An assumption costs a second copy of the nest, so the proof must need it.
    if (!areApart ||
        (assumptions.size() != assumed && isEmpty(/*mayAssume=*/false)))
      assumptions.truncate(assumed);
    if (areApart)
      return false;
  }
  return !anyAxis([&](const Polynomial &a, const Polynomial &b) {
    return isSeparated(query, a, b);
  });
}

std::optional<Dependences::Conflict>
Dependences::findConflict(ArrayRef<Access> accesses, Value counter) {
  llvm::MapVector<Value, SmallVector<const Access *>> byRoot;
  for (const Access &access : accesses)
    byRoot[access.root].push_back(&access);
  size_t pairCount = 0;
  for (const auto &[root, sharing] : byRoot)
    for (const Access *writer : sharing) {
      if (!writer->writes)
        continue;
      pairCount += sharing.size();
      if (pairCount > maxPairCount)
        return Conflict{nullptr, writer};
      for (const Access *other : sharing) {
        if (mayConflict(*writer, *other, counter, Trips::Earlier))
          return Conflict{writer, other};
        if (!other->writes &&
            mayConflict(*other, *writer, counter, Trips::Earlier))
          return Conflict{other, writer};
      }
    }
  return std::nullopt;
}
