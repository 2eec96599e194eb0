// Whether two loops can become one, and whether they should.

#ifndef VYRE_DIALECTS_FUSE_MATCH_H
#define VYRE_DIALECTS_FUSE_MATCH_H

#include "dialects/fuse/Footprint.h"

namespace vyre::fuse {

/// A loop that stands in the block being fused.
struct Statement {
  explicit Statement(mlir::Operation *op) : op(op), footprint(op) {}

  mlir::Operation *op;
  Footprint footprint;
};

/// For each index that two loops would share, its position in the earlier loop
/// and in the later.
using Pairing = llvm::SmallVector<std::pair<unsigned, unsigned>, 4>;

/// Why two loops stay apart.
enum class Obstacle : uint8_t {
  Kinds,
  Ranges,
  Elements,
  Product,
  Nested,
  Columns,
  Checks,
  Size,
  Unrelated,
  Result,
  Between,
};

struct Match {
  Pairing pairing;
  /// Whether the earlier loop receives the body of the later, and not the
  /// reverse. The loop that gives up its body is a `map`, unless both fold.
  bool earlyIsHost = true;
  /// The op of the host before which that `map`'s body goes.
  mlir::Operation *place = nullptr;
};

/// Judges two loops of one block as if they stood side by side.
std::variant<Match, Obstacle> match(const Statement &early,
                                    const Statement &late);

/// Whether each element that one of two forms writes is touched, in both, only
/// by iterations that agree on the paired indices. Their bodies may then run as
/// one.
bool staysWithinIterations(const Statement &early, const Statement &late,
                           const Pairing &pairing);

} // namespace vyre::fuse

#endif // VYRE_DIALECTS_FUSE_MATCH_H
