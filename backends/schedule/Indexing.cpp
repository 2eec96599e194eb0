#include "backends/schedule/Indexing.h"

#include "backends/schedule/Combiners.h"
#include "dialects/analysis/Dependents.h"

using namespace mlir;
using namespace vyre;

static int64_t multiplyAdd(int64_t x, int64_t y, int64_t z) {
  return static_cast<int64_t>(static_cast<uint64_t>(x) *
                                  static_cast<uint64_t>(y) +
                              static_cast<uint64_t>(z));
}

void LinearForm::add(const LinearForm &other, int64_t factor) {
  constant = multiplyAdd(other.constant, factor, constant);
  for (auto [value, coefficient] : other.terms)
    if (int64_t sum = multiplyAdd(coefficient, factor, take(value)))
      terms.emplace_back(value, sum);
}

int64_t LinearForm::take(Value value) {
  auto *term =
      llvm::find_if(terms, [&](auto &each) { return each.first == value; });
  if (term == terms.end())
    return 0;
  int64_t coefficient = term->second;
  terms.erase(term);
  return coefficient;
}

bool LinearForm::operator==(const LinearForm &other) const {
  LinearForm difference = *this;
  difference.add(other, -1);
  return difference.terms.empty() && difference.constant == 0;
}

/// `budget` bounds the work on a graph with much sharing.
static LinearForm expand(Value value, unsigned &budget) {
  LinearForm form;
  if (std::optional<int64_t> constant = getConstantIndex(value)) {
    form.constant = *constant;
    return form;
  }
  Operation *op = value.getDefiningOp();
  Opcode opcode = budget != 0 ? getOpcode(op) : Opcode::None;
  budget -= budget != 0;
  auto include = [&](unsigned operand, int64_t factor) {
    form.add(expand(op->getOperand(operand), budget), factor);
  };
  if (opcode == Opcode::Add || opcode == Opcode::Sub) {
    include(0, 1);
    include(1, opcode == Opcode::Add ? 1 : -1);
  } else if (opcode == Opcode::Neg) {
    include(0, -1);
  } else if (opcode == Opcode::Mul && getConstantIndex(op->getOperand(1))) {
    include(0, getConstantIndex(op->getOperand(1)).value_or(0));
  } else {
    form.terms.emplace_back(value, 1);
  }
  return form;
}

LinearForm LinearForm::of(Value value) {
  unsigned budget = 64;
  return expand(value, budget);
}

llvm::DenseSet<Value> vyre::getVarying(ValueRange seeds) {
  llvm::DenseSet<Value> varying(seeds.begin(), seeds.end());
  for (Values pending(seeds); !pending.empty();)
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      Operation *op = use.getOwner();
      if (op->hasTrait<OpTrait::IsTerminator>())
        op = op->getParentOp();
      Values reached(getFlowTargets(use));
      if (reached.empty())
        reached = op->getResults();
      if (auto loop = dyn_cast<ForOp>(use.getOwner());
          loop && getControlledOp(use) && &use != &loop.getUpperMutable())
        reached.push_back(loop.getCounter());
      // What is written to private memory may be read back.
      if (auto access = FlatAccess::match(op);
          access && access->writes() &&
          isa_and_nonnull<AllocOp, sched::LocalOp>(
              access->buffer.getDefiningOp()) &&
          !isOutermost(access->buffer.getDefiningOp()))
        reached.push_back(access->buffer);
      for (Value value : reached)
        if (varying.insert(value).second)
          pending.push_back(value);
    }
  return varying;
}

std::optional<FlatAccess> FlatAccess::match(Operation *op) {
  return TypeSwitch<Operation *, std::optional<FlatAccess>>(op)
      .Case<sched::LoadOp, sched::StoreOp, sched::AtomicOp>([&](auto access) {
        return FlatAccess{op, access.getBuffer(), access.getOffset()};
      })
      .Default([](Operation *) { return std::nullopt; });
}

SmallVector<FlatAccess, 4> FlatAccess::collect(Operation *op) {
  SmallVector<FlatAccess, 4> accesses;
  op->walk([&](Operation *nested) {
    if (std::optional<FlatAccess> access = match(nested))
      accesses.push_back(*access);
  });
  return accesses;
}

Strides::Strides(Value index) : index(index), varying(getVarying(index)) {}

std::optional<int64_t> Strides::get(Value offset) const {
  LinearForm form = LinearForm::of(offset);
  int64_t stride = form.take(index);
  if (llvm::any_of(form.terms, [&](auto &term) { return varies(term.first); }))
    return std::nullopt;
  return stride;
}

bool Strides::isMostlyUnit(Value offset, unsigned depth) const {
  LinearForm form = LinearForm::of(offset);
  llvm::erase_if(form.terms, [&](auto &term) { return !varies(term.first); });
  if (form.terms.size() != 1 || form.terms[0].second != 1 || depth == 0)
    return false;
  Value term = form.terms[0].first;
  Operation *op = term.getDefiningOp();
  if (getOpcode(op) == Opcode::Mul) {
    auto stride = op->getOperand(1).getDefiningOp<sched::StrideOp>();
    return stride && stride.getAxis() + 1 == getRank(stride.getBuffer()) &&
           isMostlyUnit(op->getOperand(0), depth - 1);
  }
  if (!llvm::is_contained({Opcode::Min, Opcode::Max, Opcode::Select},
                          getOpcode(op)))
    return term == index;
  return llvm::any_of(op->getOperands().take_back(2), [&](Value operand) {
    return isMostlyUnit(operand, depth - 1);
  });
}

uint64_t Strides::getCost(const FlatAccess &access) const {
  std::optional<int64_t> stride = get(access.offset);
  uint64_t cost = scatteredCost;
  if (stride >= 0 && stride <= 4)
    cost = std::max<int64_t>(stride.value_or(0), 1);
  else if (!access.writes() && isMostlyUnit(access.offset, 4))
    cost = 3;
  return access.writes() ? 2 * cost : cost;
}

bool vyre::isIndexArithmetic(ValueRange values, Region &body, unsigned depth) {
  return !values.empty() && llvm::all_of(values, [&](Value value) {
    Operation *op = value.getDefiningOp();
    const OpInfo *info = lookupOp(op);
    return !op || !body.isAncestor(value.getParentRegion()) ||
           isa<ConstOp>(op) ||
           (depth != 0 && info && info->isScalar() &&
            isIndexArithmetic(op->getOperands(), body, depth - 1));
  });
}

uint64_t vyre::guessFrequency(Operation *op, Operation *ancestor) {
  constexpr uint64_t usualTrips = 64;
  uint64_t frequency = 1;
  auto repeat = [&](Value end) {
    int64_t trips =
        end ? getConstantIndex(end).value_or(usualTrips) : usualTrips;
    frequency = std::min<uint64_t>(
        frequency * std::clamp<int64_t>(trips, 1, usualTrips), 1U << 30);
  };
  for (op = op->getParentOp(); op != ancestor; op = op->getParentOp()) {
    if (auto loop = dyn_cast<ForOp>(op))
      repeat(loop.getUpper());
    else if (isa<WhileOp>(op))
      repeat(nullptr);
    else if (isParallelForm(op))
      llvm::for_each(getExtents(op), repeat);
  }
  return frequency;
}

LaneAxis vyre::chooseLaneAxis(MapOp map) {
  SmallVector<FlatAccess, 4> accesses = FlatAccess::collect(map);
  LaneAxis best{0, UINT64_MAX};
  for (BlockArgument index : map.getBody().getArguments()) {
    Strides strides(index);
    uint64_t cost = 1;
    for (const FlatAccess &access : accesses)
      cost += strides.getCost(access) * guessFrequency(access.op, map);
    // Lanes that wait for each other's trips, or have no index, are wasted.
    map.walk([&](ForOp loop) {
      if (strides.varies(loop.getUpper()))
        cost += guessFrequency(&loop.getBody().front().front(), map);
    });
    // A tree whose shape differs by lane keeps its parts at scattered places.
    map.getBody().walk([&](ReduceOp reduce) {
      if (!isOrderFree(reduce.getCombiner()) &&
          llvm::any_of(reduce.getExtents(),
                       [&](Value extent) { return strides.varies(extent); }))
        cost += Strides::scatteredCost *
                guessFrequency(&reduce.getBody().front().front(), map);
    });
    if (std::optional<int64_t> extent =
            getConstantIndex(map.getExtents()[index.getArgNumber()]))
      cost *= Strides::scatteredCost /
              std::clamp<int64_t>(*extent, 1, Strides::scatteredCost);
    if (cost <= best.cost)
      best = {index.getArgNumber(), cost};
  }
  return best;
}

/// The sums `outer * extent + inner`, if they are the only uses of the two.
static std::optional<SmallVector<Operation *>>
findPositions(Value outer, Value extent, Value inner) {
  auto getOther = [](Operation *op, Opcode opcode, Value operand) {
    if (getOpcode(op) != opcode ||
        !llvm::is_contained(op->getOperands(), operand))
      return Value();
    return op->getOperand(op->getOperand(0) == operand);
  };
  SmallVector<Operation *> sums;
  for (Operation *product : outer.getUsers()) {
    if (getOther(product, Opcode::Mul, outer) != extent)
      return std::nullopt;
    for (Operation *sum : product->getUsers()) {
      if (getOther(sum, Opcode::Add, product->getResult(0)) != inner)
        return std::nullopt;
      sums.push_back(sum);
    }
  }
  if (sums.size() != inner.getNumUses())
    return std::nullopt;
  return sums;
}

void vyre::collapseAxes(Operation *form) {
  SmallVector<Region *> regions{&form->getRegion(0)};
  if (auto scan = dyn_cast<ScanOp>(form))
    regions.push_back(&scan.getConsumer());
  MutableOperandRange extents =
      TypeSwitch<Operation *, std::optional<MutableOperandRange>>(form)
          .Case<MapOp, ReduceOp, ScanOp>(
              [](auto op) { return op.getExtentsMutable(); })
          .Default([](Operation *) { return std::nullopt; })
          .value();

  for (unsigned axis = 0; axis + 1 < extents.size();) {
    Value length = extents[axis + 1].get();
    SmallVector<SmallVector<Operation *>> positions;
    for (Region *region : regions)
      if (auto sums = findPositions(region->getArgument(axis), length,
                                    region->getArgument(axis + 1)))
        positions.push_back(std::move(*sums));
    if (positions.size() != regions.size()) {
      ++axis;
      continue;
    }
    for (auto [region, sums] : llvm::zip_equal(regions, positions)) {
      for (Operation *sum : sums)
        replaceOp(sum, region->getArgument(axis + 1));
      for (Operation *product :
           llvm::make_early_inc_range(region->getArgument(axis).getUsers()))
        product->erase();
      region->eraseArgument(axis);
    }
    extents[axis + 1].set(
        SchedBuilder(form).getVolume({extents[axis].get(), length}));
    extents.erase(axis);
  }
}
