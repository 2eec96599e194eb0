// The cost rules of merging. They keep the shapes that a schedule makes fast: a
// product with nothing but scalar code around its contraction, and rows whose
// inner loops run along memory.

#include "dialects/fuse/Match.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

/// These bound the time that one merge takes, and a kernel's registers.
static constexpr size_t maxMergedOps = 2048;
static constexpr size_t maxMergedResults = 8;

namespace {
enum class Shape : uint8_t {
  /// It holds no loop.
  Flat,
  /// It holds loops, each over data of its own iteration.
  Rows,
  /// It holds a contraction whose iterations share their operands, or one that
  /// is scheduled apart from its outputs.
  Product,
};
} // namespace

/// In a product, one operand varies along one output index, and another along
/// another. Each value gets a mask of the `map` indices that it varies with.
static bool sharesOperands(Operation *form) {
  DenseMap<Value, uint64_t> masks;
  unsigned indexCount = 0;
  llvm::SmallSetVector<uint64_t, 4> operands;
  form->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto map = dyn_cast<MapOp>(op))
      for (Value index : map.getBody().getArguments())
        masks[index] = uint64_t{1} << (indexCount++ % 64);
    uint64_t mask = 0;
    for (Value operand : op->getOperands())
      mask |= masks.lookup(operand);
    for (Value result : op->getResults())
      masks[result] = mask;
    if (!isa<LoadOp>(op))
      return;
    Operation *loop = op->getParentOp();
    while (!isLoop(loop))
      loop = loop->getParentOp();
    if (!isa<MapOp>(loop))
      operands.insert(mask);
  });
  for (uint64_t first : operands)
    for (uint64_t second : operands)
      if ((first & ~second) != 0 && (second & ~first) != 0)
        return true;
  return false;
}

static Shape getShape(const Statement &statement) {
  if (statement.footprint.loops.empty())
    return Shape::Flat;
  auto isLongSum = [](Operation *loop) {
    auto contract = dyn_cast<ContractOp>(loop);
    return isa<ScatterOp>(loop) ||
           (contract && contract.getOrder() == Order::Blocked);
  };
  return llvm::any_of(statement.footprint.loops, isLongSum) ||
                 sharesOperands(statement.op)
             ? Shape::Product
             : Shape::Rows;
}

static bool areSameExtents(ValueRange first, ValueRange second) {
  return llvm::equal(first, second, isSameExtent);
}

/// Whether two loops fold in one order over one range.
static bool foldAlike(Operation *first, Operation *second) {
  if (first->getName() != second->getName())
    return false;
  return TypeSwitch<Operation *, bool>(first)
      .Case([&](ForOp loop) {
        auto other = cast<ForOp>(second);
        return loop.getLower() == other.getLower() &&
               loop.getUpper() == other.getUpper() &&
               loop.getStep() == other.getStep();
      })
      .Case([&](ReduceOp reduce) {
        return reduce.getOrder() == cast<ReduceOp>(second).getOrder() &&
               areSameExtents(getExtents(first), getExtents(second));
      })
      .Case([&](ContractOp contract) {
        auto other = cast<ContractOp>(second);
        return contract.getOrder() == other.getOrder() &&
               contract.isFused() == other.isFused() &&
               areSameExtents(getExtents(first), getExtents(second));
      })
      .Default([](Operation *) { return false; });
}

/// Two products whose contractions will become one, and so load an operand once
/// for both.
static bool areTwinProducts(const Statement &early, const Statement &late) {
  if (early.footprint.loops.size() != 1 || late.footprint.loops.size() != 1)
    return false;
  Operation *first = early.footprint.loops.front();
  Operation *second = late.footprint.loops.front();
  Footprint firstOperands(first);
  Footprint secondOperands(second);
  return foldAlike(first, second) && !firstOperands.writes() &&
         !secondOperands.writes() &&
         first->getNumResults() + second->getNumResults() <= 2 &&
         firstOperands.sharesBufferWith(secondOperands) &&
         llvm::all_of(second->getOperands(), [&](Value operand) {
           return isDefinedOutside(operand, late.op);
         });
}

/// The leading indices that have equal extents.
static Pairing pairInOrder(Operation *early, Operation *late) {
  Pairing pairing;
  for (auto [first, second] : llvm::zip(getExtents(early), getExtents(late))) {
    if (!isSameExtent(first, second))
      break;
    pairing.emplace_back(pairing.size(), pairing.size());
  }
  return pairing;
}

static std::optional<unsigned> findIndex(Operation *form, Value index) {
  auto argument = dyn_cast<BlockArgument>(stripOffset(index, form));
  if (!argument || argument.getOwner()->getParentOp() != form ||
      !getExtentOf(argument))
    return std::nullopt;
  return argument.getArgNumber();
}

/// The indices that meet on the axes of one buffer.
static Pairing pairByAxes(const Statement &early, const Statement &late,
                          Value root) {
  auto getFirstPlace = [&](const Statement &statement) {
    return getPlace(statement.footprint.roots.find(root)->second.accesses[0]);
  };
  Pairing pairing;
  for (auto [x, y] :
       llvm::zip(getFirstPlace(early).indices, getFirstPlace(late).indices)) {
    std::optional<unsigned> first = findIndex(early.op, x);
    std::optional<unsigned> second = findIndex(late.op, y);
    if (first && second &&
        isSameExtent(getExtents(early.op)[*first],
                     getExtents(late.op)[*second]) &&
        llvm::none_of(pairing, [&](auto pair) {
          return pair.first == *first || pair.second == *second;
        }))
      pairing.emplace_back(*first, *second);
  }
  return pairing;
}

/// Whether an access of a flat `map` would run across memory once the indices
/// at `outer` enclose the others.
static bool runsDownColumns(const Statement &map, ArrayRef<unsigned> outer) {
  auto isOuter = [&](Value index) -> std::optional<bool> {
    std::optional<unsigned> position = findIndex(map.op, index);
    if (!position)
      return std::nullopt;
    return llvm::is_contained(outer, *position);
  };
  for (const auto &[root, use] : map.footprint.roots)
    for (Operation *access : use.accesses) {
      Values indices = getPlace(access).indices;
      if (!indices.empty() && isOuter(indices.back()) == true &&
          llvm::any_of(indices,
                       [&](Value index) { return isOuter(index) == false; }))
        return true;
    }
  return false;
}

namespace {
/// Two forms, of which at least one is a `map`.
class MapMatcher {
public:
  MapMatcher(const Statement &early, const Statement &late);

  std::variant<Match, Obstacle> run();

private:
  Operation *findPlace() const;
  bool leavesStoreBeforeLoop() const;
  std::optional<Obstacle> judgeShapes() const;
  std::optional<Obstacle> judge(const Pairing &pairing) const;

  const Statement &early;
  const Statement &late;
  Shape earlyShape;
  Shape lateShape;
  bool earlyIsHost;
  const Statement &host;
  const Statement &guest;
  Shape hostShape;
  Shape guestShape;
  Values conflicts;
};
} // namespace

MapMatcher::MapMatcher(const Statement &early, const Statement &late)
    : early(early), late(late), earlyShape(getShape(early)),
      lateShape(getShape(late)),
      earlyIsHost(isa<MapOp>(late.op) &&
                  (!isa<MapOp>(early.op) || earlyShape >= lateShape)),
      host(earlyIsHost ? early : late), guest(earlyIsHost ? late : early),
      hostShape(earlyIsHost ? earlyShape : lateShape),
      guestShape(earlyIsHost ? lateShape : earlyShape),
      conflicts(early.footprint.findConflicts(late.footprint)) {}

/// A later guest goes last, and an earlier one just before it is first needed.
Operation *MapMatcher::findPlace() const {
  Block &body = host.op->getRegion(isa<ScanOp>(host.op) ? 2 : 0).front();
  if (earlyIsHost)
    return &body.back();
  if (conflicts.empty())
    return &body.front();
  Operation *first = &body.back();
  for (Value root : conflicts)
    if (Operation *user = body.findAncestorOpInBlock(
            *host.footprint.roots.find(root)->second.accesses.front());
        user && user->isBeforeInBlock(first))
      first = user;
  return first;
}

/// A product is tiled only if it writes nothing before its contraction. A store
/// there will vanish if the product overwrites it, or is alone in reading it.
bool MapMatcher::leavesStoreBeforeLoop() const {
  Operation *place = findPlace();
  if (place->getBlock()
          ->findAncestorOpInBlock(*host.footprint.loops.back())
          ->isBeforeInBlock(place))
    return false;
  return llvm::any_of(guest.footprint.roots, [&](const auto &root) {
    Value buffer = root.first;
    return root.second.isWritten && !host.footprint.writes(buffer) &&
           !(buffer.getDefiningOp<AllocOp>() &&
             llvm::all_of(buffer.getUsers(), [&](Operation *user) {
               return early.op->isAncestor(user) || late.op->isAncestor(user);
             }));
  });
}

std::optional<Obstacle> MapMatcher::judgeShapes() const {
  // The body of a scan writes nothing, so only its `then` can take a `map`.
  if (!isa<MapOp, ReduceOp>(host.op) && !(isa<ScanOp>(host.op) && earlyIsHost))
    return Obstacle::Kinds;
  if (!isa<MapOp>(host.op) && guestShape != Shape::Flat)
    return guestShape == Shape::Product ? Obstacle::Product : Obstacle::Nested;
  if (hostShape == Shape::Product) {
    if (guest.footprint.mayFail || guestShape == Shape::Rows)
      return Obstacle::Product;
    if (guestShape == Shape::Product)
      return areTwinProducts(early, late) ? std::nullopt
                                          : std::optional(Obstacle::Product);
    if (conflicts.empty())
      return Obstacle::Unrelated;
    if (isa<MapOp>(host.op) && leavesStoreBeforeLoop())
      return Obstacle::Product;
  }
  if ((hostShape != Shape::Flat || !isa<MapOp>(host.op)) &&
      !early.footprint.sharesBufferWith(late.footprint))
    return Obstacle::Unrelated;
  return std::nullopt;
}

std::optional<Obstacle> MapMatcher::judge(const Pairing &pairing) const {
  if (pairing.size() != getExtents(host.op).size())
    return Obstacle::Ranges;
  // What is left of the guest's box becomes an inner `map`.
  if (pairing.size() != getExtents(guest.op).size()) {
    if (hostShape != Shape::Rows || guestShape != Shape::Flat ||
        !isa<MapOp>(host.op) || guest.footprint.mayFail)
      return Obstacle::Ranges;
    if (runsDownColumns(guest, llvm::map_to_vector(pairing, [&](auto pair) {
                          return earlyIsHost ? pair.second : pair.first;
                        })))
      return Obstacle::Columns;
  }
  // Which iteration fails first depends on the order of the indices.
  if (guest.footprint.mayFail && llvm::any_of(pairing, [](auto pair) {
        return pair.first != pair.second;
      }))
    return Obstacle::Checks;
  if (!staysWithinIterations(early, late, pairing))
    return Obstacle::Elements;
  return std::nullopt;
}

std::variant<Match, Obstacle> MapMatcher::run() {
  if (std::optional<Obstacle> obstacle = judgeShapes())
    return *obstacle;
  SmallVector<Pairing> pairings;
  for (const auto &[root, use] : early.footprint.roots)
    if (conflicts.empty() ? late.footprint.roots.contains(root)
                          : llvm::is_contained(conflicts, root))
      if (Pairing pairing = pairByAxes(early, late, root);
          !llvm::is_contained(pairings, pairing))
        pairings.push_back(std::move(pairing));
  pairings.push_back(pairInOrder(early.op, late.op));

  Obstacle closest = Obstacle::Ranges;
  for (const Pairing &pairing : pairings) {
    std::optional<Obstacle> obstacle = judge(pairing);
    if (!obstacle)
      return Match{pairing, earlyIsHost, findPlace()};
    closest = std::max(closest, *obstacle);
  }
  return closest;
}

/// Two loops that both give results.
static std::variant<Match, Obstacle> matchFolds(const Statement &early,
                                                const Statement &late) {
  if (!foldAlike(early.op, late.op))
    return Obstacle::Kinds;
  if (!early.footprint.loops.empty() || !late.footprint.loops.empty())
    return Obstacle::Nested;
  if (early.op->getNumResults() + late.op->getNumResults() > maxMergedResults)
    return Obstacle::Size;
  if (isa<ForOp>(early.op)) {
    if (early.footprint.writes() || late.footprint.writes())
      return Obstacle::Kinds;
    return Match();
  }
  Pairing pairing = pairInOrder(early.op, late.op);
  if (!staysWithinIterations(early, late, pairing))
    return Obstacle::Elements;
  return Match{pairing};
}

std::variant<Match, Obstacle> fuse::match(const Statement &early,
                                          const Statement &late) {
  const Footprint &first = early.footprint;
  const Footprint &second = late.footprint;
  if ((first.mayFail && (second.mayFail || second.mayHang)) ||
      (first.mayHang && second.mayFail))
    return Obstacle::Checks;
  // Private buffers add up, and a device has room for only so many.
  if (first.opCount + second.opCount > maxMergedOps ||
      (first.allocates && second.allocates) ||
      first.roots.size() + llvm::count_if(second.roots, [&](const auto &root) {
        return !first.roots.contains(root.first);
      }) > maxBuffersPerForm)
    return Obstacle::Size;
  // The checks of the earlier form may be what bounds the later one's loops.
  if (first.mayFail && !second.loops.empty())
    return Obstacle::Checks;
  if (isa<MapOp>(early.op) || isa<MapOp>(late.op))
    return MapMatcher(early, late).run();
  return matchFolds(early, late);
}
