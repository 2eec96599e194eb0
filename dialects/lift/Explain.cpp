// Says why each loop that lifting left is serial.

#include "dialects/Diagnostics.h"
#include "dialects/analysis/SumOrder.h"
#include "dialects/lift/Steps.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::lift;

namespace {
struct Wording {
  RefusalKind kind;
  /// `{0}` is the buffer or the type at issue, and `{1}` the op.
  const char *message;
  const char *fix;
};
} // namespace

static constexpr Wording wordings[] = {
    {RefusalKind::UncountedLoop,
     "its number of trips is not known when it starts",
     "use a 'for', or compare a counter of constant step with a fixed bound"},
    {RefusalKind::SerialOp, "it holds a '{1}', which keeps its trips in order",
     "move this '{1}' out of the loop"},
    {RefusalKind::TooComplex, "it has too many accesses to {0} to compare",
     "split the loop, or roll its repeated statements into an inner loop"},
    {RefusalKind::CarriedValue,
     "each trip needs the {0} that the one before it computed",
     "compute this value from the counter, or only combine it with terms"},
    {RefusalKind::CarriedDependence,
     "a trip reads an element of {0} that an earlier trip wrote",
     "read only what the loop does not write, or the trip's own element"},
    {RefusalKind::InPlaceUpdate,
     "a trip overwrites an element of {0} that an earlier trip read",
     "write the results to another buffer"},
    {RefusalKind::RepeatedWrite, "several trips write one element of {0}",
     "index this store by the loop's counter"},
    {RefusalKind::UnknownIndex,
     "data decides whether two trips touch one element of {0}",
     "if they never do, use 'map'; to accumulate, only add to the element"},
    {RefusalKind::UnboundedAllocation,
     "it allocates a buffer whose size has no bound outside the loop",
     "allocate the largest size that any trip needs"},
    {RefusalKind::NotAssociative,
     "it folds {0} by '{1}', which is not associative, so the order stays",
     "use 'reduce', 'scan' or a 'blocked' form to choose a parallel order"},
    {RefusalKind::NeedsReassociate,
     "this sum is over {0}, whose add is not associative",
     "allow `reassociate`"},
};

static std::string describe(Value subject, bool asBuffer) {
  if (!subject)
    return "";
  if (!asBuffer)
    return std::string(getName(getDataType(subject)));
  auto parameter = dyn_cast<BlockArgument>(subject);
  if (!parameter)
    return "a local buffer";
  auto function = cast<FuncOp>(parameter.getOwner()->getParentOp());
  return "'" +
         function.getParameter(parameter.getArgNumber())
             .getParameterName()
             .str() +
         "'";
}

static Refusal toRefusal(Operation *loop, const Obstacle &obstacle) {
  const Wording *wording = llvm::find_if(wordings, [&](const Wording &each) {
    return each.kind == obstacle.kind;
  });
  std::string subject = describe(
      obstacle.subject, obstacle.kind < RefusalKind::NotAssociative &&
                            obstacle.kind != RefusalKind::CarriedValue);
  auto format = [&](const char *text) {
    return llvm::formatv(false, text, subject, lookupOp(obstacle.op)->name)
        .str();
  };
  return {obstacle.kind,
          toLocation(loop->getLoc()),
          format(wording->message),
          {format(wording->fix), toLocation(obstacle.op->getLoc())}};
}

namespace {
class Diagnosis {
public:
  explicit Diagnosis(bool wasReassociated) : wasReassociated(wasReassociated) {}

  /// Nothing for a fold that is serial in each of many parallel iterations, and
  /// that no permission would reorder.
  std::optional<Obstacle> ofFold(Operation *loop, Operation *step,
                                 Opcode combiner, Value value,
                                 ValueRange terms) {
    bool isSum = isFloat(getDataType(value)) && combiner == Opcode::Add;
    Operation *form = getOutermostForm(loop);
    SumShape shape = shapes.classify(loop->getRegion(0).getArgument(0), terms,
                                     getEnclosingCounters(loop));
    bool isProduct = shape == SumShape::Gram ||
                     shape == SumShape::AcrossOutputs ||
                     isTriangularProduct(loop, terms);
    if (form && (isProduct || !isSum || wasReassociated))
      return std::nullopt;
    return Obstacle{isSum && !wasReassociated &&
                            shape != SumShape::AcrossOutputs
                        ? RefusalKind::NeedsReassociate
                        : RefusalKind::NotAssociative,
                    step, value};
  }

  /// For a sequential `contract` or `scatter` that a loop became.
  std::optional<Obstacle> ofForm(Operation *form) {
    ValueRange terms = getYielded(form->getRegion(0));
    Region &combiner = form->getRegion(1);
    Operation *step = combiner.empty() ? form : &combiner.front().front();
    Opcode opcode = combiner.empty() ? Opcode::Add : getOpcode(step);
    if (isOrderFree(opcode, getDataType(terms.back())) ||
        (isa<ScatterOp>(form) && getOutermostForm(form)))
      return std::nullopt;
    return ofFold(form, step, opcode, terms.back(), terms);
  }

  SmallVector<Obstacle> ofLoop(ForOp loop) {
    // It repeats parallel steps, and has no index of its own to spread.
    if (loop.getCounter().use_empty() && !getOutermostForm(loop) &&
        hasOp(loop, isParallelForm))
      return {};
    if (!isNormalized(loop))
      return {{RefusalKind::UncountedLoop, loop}};
    if (std::optional<Obstacle> obstacle = findSerialOp(loop))
      return {*obstacle};
    SmallVector<Obstacle> obstacles;
    addCarried(loop, obstacles);
    Dependences facts(loop);
    SmallVector<Access> accesses = facts.getAccesses(loop);
    for (Value root : getWrittenRoots(loop)) {
      SmallVector<Access> sharing = getAccessesTo(root, accesses);
      if (auto conflict = facts.findConflict(sharing, loop.getCounter()))
        obstacles.push_back(ofConflict(loop, facts, sharing, *conflict));
    }
    return obstacles;
  }

private:
  /// Whether one output's loads are shared by others of a triangle. Normalising
  /// makes the inner counter follow the outer, so that they no longer cross.
  bool isTriangularProduct(Operation *loop, ValueRange terms) {
    Values outputs = getEnclosingCounters(loop, getOutermostForm(loop));
    llvm::SetVector<Operation *> slice = getSlice(terms, loop);
    auto counts = llvm::map_to_vector(
        llvm::make_filter_range(slice, llvm::IsaPred<LoadOp>),
        [&](Operation *load) {
          return llvm::count_if(outputs, [&](Value output) {
            return shapes.follows(load->getResult(0), output);
          });
        });
    return outputs.size() == 2 && getExtent(outputs[0]) &&
           shapes.follows(getExtent(outputs[0]), outputs[1]) &&
           llvm::is_contained(counts, 1) && llvm::is_contained(counts, 2);
  }

  /// The op that combines a term into a chain.
  static Operation *getStep(const Fold &fold, ForOp loop) {
    for (Value link : fold.links)
      if (Operation *op = link.getDefiningOp();
          isPlainOp(op) && getOpcode(op) != Opcode::Select)
        return op;
    for (Value link : fold.links)
      if (Operation *op = link.getDefiningOp();
          isParallelForm(op) && !op->getRegion(1).empty())
        return &op->getRegion(1).front().front();
    return loop;
  }

  void addCarried(ForOp loop, SmallVectorImpl<Obstacle> &obstacles) {
    llvm::SmallDenseSet<unsigned> folded;
    for (const Reduction &reduction : findReductions(loop))
      folded.insert_range(reduction.positions);
    for (auto [position, carried] : llvm::enumerate(loop.getCarried())) {
      if (folded.contains(position))
        continue;
      std::optional<Fold> fold = Fold::match(loop, position);
      Operation *next = getYielded(loop.getBody())[position].getDefiningOp();
      DenseSet<Value> followers = getFollowers(carried, true);
      if (!fold || fold->combiner == Opcode::None ||
          llvm::any_of(fold->inputs, [&](Value input) {
            return followers.contains(input);
          })) {
        obstacles.push_back(
            {RefusalKind::CarriedValue, next ? next : loop, carried});
      } else if (auto obstacle =
                     ofFold(loop, getStep(*fold, loop), fold->combiner, carried,
                            fold->inputs)) {
        obstacles.push_back(*obstacle);
      }
    }
  }

  Obstacle ofConflict(ForOp loop, Dependences &facts, ArrayRef<Access> accesses,
                      Dependences::Conflict conflict) {
    Value root = conflict.later->root;
    if (!conflict.earlier)
      return {RefusalKind::TooComplex, conflict.later->op, root};
    SmallVector<Update> updates = getUpdates(loop, root);
    bool isSum = !updates.empty() && isFloat(getDataType(root)) &&
                 updates[0].fold.combiner == Opcode::Add;
    if (isSum && !wasReassociated)
      return {RefusalKind::NeedsReassociate, updates[0].store, root};

    auto isData = [&](const Access *access) {
      return llvm::any_of(getSlice(access->site->getOperands().drop_front(
                                       isa<StoreOp>(access->site) ? 1 : 0),
                                   loop),
                          llvm::IsaPred<LoadOp>);
    };
    if (isData(conflict.earlier) || isData(conflict.later))
      return isSum ? Obstacle{RefusalKind::NotAssociative,
                              getStep(updates[0].fold, loop), root}
                   : Obstacle{RefusalKind::UnknownIndex, conflict.later->op,
                              root};
    // A value that flows from trip to trip is the worst, whichever came up
    // first.
    for (const Access &write : accesses)
      for (const Access &read : accesses)
        if (write.writes && read.reads &&
            facts.mayConflict(write, read, loop.getCounter(), Trips::Earlier))
          return {RefusalKind::CarriedDependence, read.op, root};
    return {conflict.earlier->writes ? RefusalKind::RepeatedWrite
                                     : RefusalKind::InPlaceUpdate,
            conflict.later->op, root};
  }

  bool wasReassociated;
  SumShapes shapes;
};
} // namespace

std::vector<Refusal> lift::findRefusals(FuncOp function, bool wasReassociated) {
  Diagnosis diagnosis(wasReassociated);
  std::vector<Refusal> refusals;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<ForOp, WhileOp, ContractOp, ScatterOp>(op) ||
        hasTag(op, Tag::Made) || hasTag(op, Tag::Pieces) || isOffLimits(op))
      return;
    SmallVector<Obstacle> obstacles;
    if (isa<WhileOp>(op)) {
      obstacles.push_back({RefusalKind::UncountedLoop, op});
    } else if (auto loop = dyn_cast<ForOp>(op)) {
      obstacles = diagnosis.ofLoop(loop);
    } else if (hasTag(op, Tag::InOrder)) {
      if (auto obstacle = diagnosis.ofForm(op))
        obstacles.push_back(*obstacle);
    }
    if (obstacles.empty())
      return;

    // A loop is only as close to being lifted as its worst obstacle allows. If
    // it was split, the closest of its parts speaks for it.
    Refusal refusal =
        toRefusal(op, *llvm::min_element(obstacles, [](auto &a, auto &b) {
                    return a.kind < b.kind;
                  }));
    auto same = llvm::find_if(refusals, [&](const Refusal &other) {
      return other.location == refusal.location && other.location.line != 0;
    });
    if (same == refusals.end())
      refusals.push_back(std::move(refusal));
    else if (same->kind < refusal.kind)
      *same = std::move(refusal);
  });
  return refusals;
}
