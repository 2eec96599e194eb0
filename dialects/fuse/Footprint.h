// What an op, with all that it holds, does to memory and to the run.

#ifndef VYRE_DIALECTS_FUSE_FOOTPRINT_H
#define VYRE_DIALECTS_FUSE_FOOTPRINT_H

#include "dialects/fuse/Places.h"

#include "llvm/ADT/MapVector.h"

namespace vyre::fuse {

/// Fusion never takes a form beyond this many buffers, since a Vulkan device
/// may bind no more than 16, and a kernel needs two for itself.
inline constexpr size_t maxBuffersPerForm = 14;

/// The accesses to one root buffer. Distinct roots of an entry share no element
/// that is written.
struct RootUse {
  llvm::SmallVector<mlir::Operation *, 2> accesses;
  bool isRead = false;
  bool isWritten = false;
};

struct Footprint {
  explicit Footprint(mlir::Operation *op);

  /// Leaves out the buffers that the op allocates for itself.
  llvm::MapVector<mlir::Value, RootUse> roots;
  /// The loops and forms within it, outermost first.
  llvm::SmallVector<mlir::Operation *, 2> loops;
  size_t opCount = 0;
  bool mayFail = false;
  bool mayHang = false;
  bool allocates = false;

  bool writes() const;
  bool writes(mlir::Value root) const;
  bool sharesBufferWith(const Footprint &other) const;
  /// The buffers that one writes and the other touches.
  Values findConflicts(const Footprint &other) const;
};

/// A form, a `dispatch`, a `for` or a `while`.
bool isLoop(mlir::Operation *op);

/// Whether the op can take part in no dependence but through its values.
bool isInert(mlir::Operation *op);

/// Whether exchanging two ops that share no value could change the run.
bool mustPrecede(const Footprint &early, const Footprint &late);

} // namespace vyre::fuse

#endif // VYRE_DIALECTS_FUSE_FOOTPRINT_H
