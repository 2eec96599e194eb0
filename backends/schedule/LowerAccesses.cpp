#include "backends/schedule/Bounds.h"

#include "backends/schedule/Passes.h"
#include "dialects/Sizes.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace vyre;

namespace {
/// Follows one access through views to an offset in a root buffer.
class Address {
public:
  Address(SchedBuilder &b, Value buffer, ValueRange indices);

  Value root, offset;
  /// Null if the access is known to be in bounds.
  Value inBounds;

private:
  void require(Value index, Value size);
  /// The indices in the view's source.
  Values stepThrough(Operation *view, ValueRange indices);

  SchedBuilder &b;
};
} // namespace

bool vyre::isStrided(Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  return argument && cast<FuncOp>(argument.getOwner()->getParentOp())
                         .getParameter(argument.getArgNumber())
                         .getStrided();
}

void Address::require(Value index, Value size) {
  if (isProvablyWithin(index, size))
    return;
  Value within = b.isWithin(index, size);
  inBounds = inBounds ? b.bitAnd(inBounds, within) : within;
}

Values Address::stepThrough(Operation *view, ValueRange indices) {
  return TypeSwitch<Operation *, Values>(view)
      .Case([&](SliceOp slice) {
        Values inner;
        for (auto [axis, index] : llvm::enumerate(indices))
          inner.push_back(b.add(slice.getOffsets()[axis],
                                slice.getSteps().empty()
                                    ? index
                                    : b.mul(index, slice.getSteps()[axis])));
        return inner;
      })
      .Case([&](TransposeOp transpose) {
        Values inner(indices.size());
        for (auto [axis, index] : llvm::zip_equal(transpose.getAxes(), indices))
          inner[axis] = index;
        return inner;
      })
      .Case([&](BroadcastOp broadcast) {
        return llvm::map_to_vector(broadcast.getAxes(),
                                   [&](int64_t axis) { return indices[axis]; });
      })
      .Case([&](PickOp pick) { return concat(pick.getIndices(), indices); });
}

Address::Address(SchedBuilder &b, Value buffer, ValueRange given)
    : root(buffer), b(b) {
  Values indices(given);
  while (true) {
    Operation *view = root.getDefiningOp();
    Values sizes = getSizes(b, root);
    // These two have their source's sizes, and so its checks.
    if (!isa_and_nonnull<TransposeOp, PickOp>(view))
      for (auto [index, size] : llvm::zip_equal(indices, sizes))
        require(index, size);

    if (isStrided(root)) {
      offset = b.index(0);
      for (auto [axis, index] : llvm::enumerate(indices))
        offset =
            b.add(offset, b.mul(index, sched::StrideOp::create(
                                           b, b.getIndexType(), root, axis)));
      return;
    }
    if (!isView(view)) {
      offset = b.linearize(indices, sizes);
      return;
    }

    root = view->getOperand(0);
    if (!isa<ReshapeOp>(view)) {
      indices = stepThrough(view, indices);
      continue;
    }
    offset = b.linearize(indices, sizes);
    Values sourceSizes = getSizes(b, root);
    // The spec has this product wrap.
    Value count = b.index(1);
    for (Value size : sourceSizes)
      count = b.mul(count, size);
    require(offset, clampSize(b, count));
    if (!isView(root.getDefiningOp()) && !isStrided(root))
      return;
    indices = b.delinearize(offset, sourceSizes);
  }
}

Value vyre::isInBounds(SchedBuilder &b, Value buffer, ValueRange indices) {
  Value inBounds = Address(b, buffer, indices).inBounds;
  return inBounds ? inBounds : b.boolean(true);
}

static void lowerAccess(Operation *op, Value buffer, ValueRange indices,
                        function_ref<Values(SchedBuilder &, Address &)> emit) {
  SchedBuilder b(op);
  Address address(b, buffer, indices);
  if (!address.inBounds)
    return replaceOp(op, emit(b, address));
  // An atomic whose result is unused must be seen to be so.
  if (op->use_empty()) {
    b.createIf(address.inBounds, [&] { emit(b, address); });
    return op->erase();
  }
  Values zeros = b.getZeros(op->getResultTypes());
  replaceOp(op, b.createIfOr(
                    address.inBounds, [&] { return emit(b, address); }, zeros));
}

static void lower(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op)) {
    lowerAccess(op, load.getBuffer(), load.getIndices(),
                [](SchedBuilder &b, Address &at) {
                  return b.loadTuple(at.root, at.offset);
                });
  } else if (auto store = dyn_cast<StoreOp>(op)) {
    lowerAccess(op, store.getBuffer(), store.getIndices(),
                [&](SchedBuilder &b, Address &at) {
                  b.store(store.getValue(), at.root, at.offset);
                  return Values();
                });
  } else if (std::optional<AtomicAccess> atomic = AtomicAccess::match(op)) {
    lowerAccess(op, atomic->buffer, atomic->indices,
                [&](SchedBuilder &b, Address &at) {
                  return Values{b.update(getOpcode(op), at.root, at.offset,
                                         atomic->values)};
                });
  } else if (auto dim = dyn_cast<DimOp>(op)) {
    SchedBuilder b(op);
    replaceOp(op, getSize(b, dim.getBuffer(), dim.getAxis()));
  }
}

LogicalResult vyre::lowerAccesses(ModuleOp module) {
  for (FuncOp function : module.getOps<FuncOp>()) {
    function.walk(lower);

    // What is left of these describes arguments and constants, which the host
    // hands to kernels.
    SmallVector<Operation *> views, hoisted;
    function.walk([&](Operation *op) {
      if (isView(op))
        views.push_back(op);
      else if (isa<DimOp, sched::StrideOp, ArrayOp>(op))
        hoisted.push_back(op);
    });
    for (Operation *view : llvm::reverse(views))
      view->erase();
    Block &entry = function.getBody().front();
    for (Operation *op : llvm::reverse(hoisted))
      op->moveBefore(&entry, entry.begin());
  }
  return success();
}
