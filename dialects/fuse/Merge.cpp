// Merges the loops of a block. Each loop looks back over a bounded window for a
// partner, nearest first. The merged loop takes the place of the later one, and
// whatever lay between them and needs the earlier one moves after it.

#include "dialects/Diagnostics.h"
#include "dialects/fuse/Match.h"
#include "dialects/fuse/Steps.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::fuse;

/// How far a loop looks back: over this many ops, and this many loops.
static constexpr unsigned windowOps = 512;
static constexpr unsigned windowLoops = 12;

static constexpr llvm::StringLiteral mergedTag = "vyre-fuse";

static bool isMergeable(Operation *op) {
  return isa<MapOp, ReduceOp, ScanOp, ContractOp, ForOp>(op);
}

/// Moves the body of a `map` into an iteration of the host.
static void absorbMap(MapOp guest, const Match &match) {
  Region &region = *match.place->getParentRegion();
  Block &body = guest.getBody().front();
  IrBuilder builder(match.place);
  builder.setLoc(guest.getLoc());

  Values indices(body.getNumArguments());
  for (auto [early, late] : match.pairing)
    indices[match.earlyIsHost ? late : early] =
        region.getArgument(match.earlyIsHost ? early : late);
  Values innerExtents;
  for (auto [index, extent] : llvm::zip_equal(indices, guest.getExtents()))
    if (!index)
      innerExtents.push_back(extent);

  auto moveBody = [&](ValueRange inner) {
    for (auto [argument, index] : llvm::zip(body.getArguments(), indices))
      argument.replaceAllUsesWith(
          index ? index : std::exchange(inner, inner.drop_front()).front());
    builder.getInsertionBlock()->getOperations().splice(
        builder.getInsertionPoint(), body.getOperations(), body.begin(),
        std::prev(body.end()));
  };
  if (innerExtents.empty())
    moveBody({});
  else
    builder.createMap(innerExtents, moveBody);
  guest.erase();
}

static Operation *createFold(IrBuilder &builder, Operation *first,
                             Operation *second) {
  auto join = [&](auto op) {
    return concat(op.getInits(), cast<decltype(op)>(second).getInits());
  };
  return TypeSwitch<Operation *, Operation *>(first)
      .Case<ReduceOp, ContractOp>([&](auto op) {
        Values inits = join(op);
        return decltype(op)::create(builder, ValueRange(inits).getTypes(),
                                    op.getOrder(), op.getExtents(), inits);
      })
      .Case([&](ForOp op) {
        Values inits = join(op);
        return ForOp::create(builder, ValueRange(inits).getTypes(),
                             op.getLower(), op.getUpper(), op.getStep(), inits);
      });
}

/// One loop that gives the results of both, each folded as it was.
static Operation *joinFolds(Operation *first, Operation *second) {
  IrBuilder builder(second);
  Operation *joined = createFold(builder, first, second);
  size_t split = first->getNumResults();
  size_t count = joined->getNumResults();
  auto runBoth = [&](unsigned region, ValueRange forFirst,
                     ValueRange forSecond) {
    Values yielded = builder.inlineRegion(first->getRegion(region), forFirst);
    return concat(yielded,
                  builder.inlineRegion(second->getRegion(region), forSecond));
  };

  Values indices(getIndices(first->getRegion(0)));
  Values arguments =
      isa<ForOp>(first) ? concat(indices, joined->getResults()) : indices;
  builder.fillRegion(joined->getRegion(0), ValueRange(arguments).getTypes(),
                     [&](ValueRange all) {
                       if (!isa<ForOp>(first))
                         return runBoth(0, all, all);
                       return runBoth(
                           0, all.take_front(1 + split),
                           concat(all.take_front(), all.drop_front(1 + split)));
                     });
  if (first->getNumRegions() > 1 && !first->getRegion(1).empty()) {
    arguments = concat(joined->getResults(), joined->getResults());
    builder.fillRegion(
        joined->getRegion(1), ValueRange(arguments).getTypes(),
        [&](ValueRange all) {
          ValueRange left = all.take_front(count);
          ValueRange right = all.drop_front(count);
          return runBoth(
              1, concat(left.take_front(split), right.take_front(split)),
              concat(left.drop_front(split), right.drop_front(split)));
        });
  }
  first->replaceAllUsesWith(joined->getResults().take_front(split));
  second->replaceAllUsesWith(joined->getResults().drop_front(split));
  first->erase();
  second->erase();
  return joined;
}

namespace {
/// A match, and the ops that must move after the merged loop.
struct Merge : Match {
  SmallVector<Operation *> followers;
};

class Merger {
public:
  explicit Merger(Block &block) : block(block) {}

  bool run(Partners partners);
  void explain(unsigned &budget);

private:
  const Statement &get(Operation *op);
  /// The loops within the window before `late`, nearest first.
  SmallVector<Operation *> findEarlier(Operation *late);
  std::variant<Merge, Obstacle> plan(Operation *early, Operation *late);
  Operation *apply(Operation *early, Operation *late, const Merge &merge);
  /// Returns the merged loop, or null.
  Operation *mergeWithEarlier(Operation *late, Partners partners);

  Block &block;
  DenseMap<Operation *, std::unique_ptr<Statement>> statements;
};
} // namespace

const Statement &Merger::get(Operation *op) {
  std::unique_ptr<Statement> &known = statements[op];
  if (!known)
    known = std::make_unique<Statement>(op);
  return *known;
}

SmallVector<Operation *> Merger::findEarlier(Operation *late) {
  SmallVector<Operation *> loops;
  Operation *op = late->getPrevNode();
  for (unsigned seen = 0; op && seen < windowOps && loops.size() < windowLoops;
       ++seen, op = op->getPrevNode())
    if (isLoop(op))
      loops.push_back(op);
  return loops;
}

std::variant<Merge, Obstacle> Merger::plan(Operation *early, Operation *late) {
  if (!isMergeable(early) || !isMergeable(late) ||
      isa<ForOp>(early) != isa<ForOp>(late))
    return Obstacle::Kinds;

  Merge merge;
  DenseSet<Operation *> users;
  SmallVector<const Footprint *> delayed;
  auto delay = [&](Operation *op) {
    for (Operation *user : op->getUsers())
      users.insert(block.findAncestorOpInBlock(*user));
    if (!isInert(op))
      delayed.push_back(&get(op).footprint);
  };
  auto waitsFor = [&](ArrayRef<const Footprint *> earlier, Operation *op) {
    return !isInert(op) && llvm::any_of(earlier, [&](const Footprint *other) {
      return mustPrecede(*other, get(op).footprint);
    });
  };
  delay(early);
  for (Operation *op = early->getNextNode(); op != late; op = op->getNextNode())
    if (users.contains(op) || waitsFor(delayed, op)) {
      merge.followers.push_back(op);
      delay(op);
    }
  if (users.contains(late) && early->getNumResults() != 0)
    return Obstacle::Result;
  if (users.contains(late) || waitsFor(ArrayRef(delayed).drop_front(), late))
    return Obstacle::Between;

  std::variant<Match, Obstacle> verdict = match(get(early), get(late));
  if (const auto *obstacle = std::get_if<Obstacle>(&verdict))
    return *obstacle;
  static_cast<Match &>(merge) = std::get<Match>(verdict);
  return merge;
}

Operation *Merger::apply(Operation *early, Operation *late,
                         const Merge &merge) {
  statements.erase(early);
  statements.erase(late);
  for (Operation *follower : llvm::reverse(merge.followers))
    follower->moveAfter(late);
  early->moveBefore(late);

  Operation *host = merge.earlyIsHost ? early : late;
  Operation *guest = merge.earlyIsHost ? late : early;
  MLIRContext *context = host->getContext();
  mlir::Location both =
      FusedLoc::get({host->getLoc(), guest->getLoc()},
                    StringAttr::get(context, mergedTag), context);
  if (auto map = dyn_cast<MapOp>(guest))
    absorbMap(map, merge);
  else
    host = joinFolds(early, late);
  host->setLoc(both);
  return host;
}

Operation *Merger::mergeWithEarlier(Operation *late, Partners partners) {
  for (Operation *early : findEarlier(late)) {
    if (partners == Partners::Dependent &&
        get(late).footprint.findConflicts(get(early).footprint).empty())
      continue;
    std::variant<Merge, Obstacle> verdict = plan(early, late);
    if (const auto *merge = std::get_if<Merge>(&verdict))
      return apply(early, late, *merge);
  }
  return nullptr;
}

bool Merger::run(Partners partners) {
  bool changed = false;
  for (Operation *op = &block.front(); op; op = op->getNextNode())
    while (Operation *merged =
               isMergeable(op) ? mergeWithEarlier(op, partners) : nullptr) {
      op = merged;
      changed = true;
    }
  return changed;
}

bool fuse::mergeLoops(Block &block, Partners partners) {
  return Merger(block).run(partners);
}

static StringRef describe(Obstacle obstacle) {
  static constexpr std::pair<Obstacle, llvm::StringLiteral> reasons[] = {
      {Obstacle::Kinds, "loops of these kinds do not merge"},
      {Obstacle::Ranges, "their ranges are not known to be equal"},
      {Obstacle::Elements,
       "an iteration of one may need what another iteration of the other "
       "writes or reads"},
      {Obstacle::Product, "a contraction is faster in a kernel of its own"},
      {Obstacle::Nested, "its inner loops would be serial in a reduction"},
      {Obstacle::Columns, "the inner loops would run across memory"},
      {Obstacle::Checks, "another 'check' could then be the first to fail"},
      {Obstacle::Size, "the kernel would be too large"},
      {Obstacle::Unrelated, "they share no data"},
      {Obstacle::Result, "this one needs the result of all of that one"},
      {Obstacle::Between, "an op between them must follow one and precede "
                          "the other"}};
  return llvm::find_if(
             reasons,
             [&](const auto &reason) { return reason.first == obstacle; })
      ->second;
}

/// "line 4", or the whole place if it is in another file than `from`.
static std::string describe(mlir::Location place, mlir::Location from) {
  vyre::Location there = toLocation(place);
  if (there.line == 0)
    return "an unknown place";
  return there.file == toLocation(from).file
             ? "line " + std::to_string(there.line)
             : there.str();
}

static void explainParts(Operation *op, unsigned &budget) {
  auto parts = dyn_cast<FusedLocWith<StringAttr>>(op->getLoc());
  if (!parts || parts.getMetadata() != mergedTag ||
      parts.getLocations().size() < 2 || budget == 0)
    return;
  --budget;
  SmallVector<std::string> places;
  for (mlir::Location part : parts.getLocations().drop_front())
    if (std::string place = describe(part, parts);
        !llvm::is_contained(places, place))
      places.push_back(place);
  emitRemark(op->getLoc()) << "fused: this '" << lookupOp(op)->name
                           << "' also does the work of "
                           << llvm::join(places, ", ");
}

void Merger::explain(unsigned &budget) {
  for (Operation &late : block) {
    if (!isParallel(&late) || budget == 0)
      continue;
    explainParts(&late, budget);
    for (Operation *early : findEarlier(&late)) {
      if (llvm::none_of(get(&late).footprint.roots, [&](const auto &root) {
            return root.second.isRead &&
                   get(early).footprint.writes(root.first);
          }))
        continue;
      // The forms of one library op are not the user's to rearrange.
      if (budget == 0 || !isParallel(early) ||
          toLocation(early->getLoc()) == toLocation(late.getLoc()))
        break;
      std::variant<Merge, Obstacle> verdict = plan(early, &late);
      const auto *obstacle = std::get_if<Obstacle>(&verdict);
      --budget;
      emitRemark(late.getLoc())
          << "not fused with the '" << lookupOp(early)->name << "' of "
          << describe(early->getLoc(), late.getLoc())
          << ", whose output it reads: "
          << describe(obstacle ? *obstacle : Obstacle::Size);
      break;
    }
  }
}

void fuse::explainMerges(Block &block, unsigned &budget) {
  Merger(block).explain(budget);
}
