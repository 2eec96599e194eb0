// The shapes of `map` that are worth running in another arrangement than one
// iteration after another.

#ifndef VYRE_BACKENDS_SCHEDULE_PRODUCT_H
#define VYRE_BACKENDS_SCHEDULE_PRODUCT_H

#include "backends/Target.h"
#include "backends/schedule/Indexing.h"

namespace vyre {

/// A `map` whose body carries values through one innermost loop, and writes
/// nothing until that has ended. So any part of it may be run apart from the
/// rest, and any number of times.
struct LoopInMap {
  /// First joins independent loops over one range.
  static std::optional<LoopInMap> match(MapOp map);

  /// Emits just what `values` need, given what `mapping` holds: indices, the
  /// counter, or values that have been computed elsewhere.
  Values emit(SchedBuilder &b, mlir::ValueRange values,
              mlir::IRMapping mapping) const;
  /// Binds the map's indices, and the counter if given. A null index must not
  /// be needed.
  mlir::IRMapping bind(mlir::ValueRange indices,
                       mlir::Value counter = nullptr) const;
  /// Emits all that follows the loop.
  void emitEpilogue(SchedBuilder &b, mlir::ValueRange indices,
                    mlir::ValueRange results) const;

  mutable MapOp map;
  mutable ForOp loop;
};

/// A matrix product over any semiring, and more: each step of the loop is
/// scalar arithmetic on operands that two of the map's indices share out.
struct Product : LoopInMap {
  static std::optional<Product> match(const LoopInMap &whole);

  struct Side {
    /// The map's axis that these operands vary with.
    unsigned axis;
    Values operands;
    /// Whether memory holds neighbours along the loop, and not along that axis.
    bool runsAlongLoop;
  };

  Values getBatchExtents() const;
  /// The map's indices, with nulls for the two sides.
  Values getBatchIndices(SchedBuilder &b, mlir::Value batch) const;
  Values getIndices(mlir::ValueRange batch, mlir::Value row,
                    mlir::Value column) const;
  /// The loop's first counter, and its trips.
  std::pair<mlir::Value, mlir::Value> emitRange(SchedBuilder &b,
                                                mlir::ValueRange batch) const;
  Values emitOperands(SchedBuilder &b, const Side &side, mlir::ValueRange batch,
                      mlir::Value index, mlir::Value counter) const;
  Values emitStep(SchedBuilder &b, mlir::ValueRange invariants,
                  mlir::ValueRange leftOperands, mlir::ValueRange rightOperands,
                  mlir::ValueRange carried) const;

  /// The results lie along the right side's axis.
  Side left, right;
  /// What a step uses that varies with neither side, nor with the loop.
  Values common;
  unsigned stepOps = 0;
};

/// Whether an op, with its regions, neither writes nor allocates.
bool onlyReads(mlir::Operation *op);
/// The first op of a region that is or holds a loop or a form, if nothing
/// before it writes.
mlir::Operation *findFirstLoop(mlir::Region &region);
/// Clones the ops that precede `end` in its block.
void cloneUpTo(SchedBuilder &b, mlir::Operation *end, mlir::IRMapping &mapping);

/// If a map holds just another round one loop, and `isBetter` likes the two as
/// one box, adds that as a variant and hands it to `finish`.
void fillOutTriangle(MapOp map, llvm::function_ref<bool(MapOp)> isBetter,
                     llvm::function_ref<void(MapOp)> finish);
/// Adds a variant if a map holds a product in a deeper loop.
void exposeProducts(MapOp map, const Target &target);

/// These launch a lane for each index, or for a few, with lanes along the last
/// axis. `isCrossed` says that some access runs along the one before it.
void launchMapOnCpu(MapOp map, const std::optional<LoopInMap> &sums,
                    bool isCrossed, const Target &target);
void launchMapOnGpu(MapOp map, const std::optional<LoopInMap> &sums,
                    bool isCrossed, const Target &target);

/// These add variants for the sizes that suit them, and leave the map as the
/// last one.
void tileOnCpu(const Product &product, const Target &target);
void tileOnGpu(const Product &product, const Target &target);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_PRODUCT_H
