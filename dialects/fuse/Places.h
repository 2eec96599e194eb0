// Which element an access names, and whether it lies within its buffer.

#ifndef VYRE_DIALECTS_FUSE_PLACES_H
#define VYRE_DIALECTS_FUSE_PLACES_H

#include "dialects/Builder.h"

namespace vyre::fuse {

/// An access, seen through the views that only rearrange its indices.
struct Place {
  /// A root buffer, or a view that computes on indices. Null if the op may
  /// touch any element.
  mlir::Value base;
  Values indices;
  /// False if a view on the way may drop an access that `base` would take.
  bool isExact = true;

  bool operator==(const Place &) const = default;
};

/// The place of a load, a store or an atomic.
Place getPlace(mlir::Operation *access);

/// The indices that a form or a `for` gives to one of its regions.
mlir::Block::BlockArgListType getIndices(mlir::Region &region);

/// The extent that an index of a loop runs up to from 0, or null.
mlir::Value getExtentOf(mlir::Value index);

/// Whether two extents or sizes cover the same indices.
bool isSameExtent(mlir::Value first, mlir::Value second);
bool isExtentOfAxis(mlir::Value extent, mlir::Value buffer, unsigned axis);

/// Whether `index` is evidently at least 0 and below a bound.
bool isBelow(mlir::Value index, mlir::Value extent);
bool isWithinAxis(mlir::Value index, mlir::Value buffer, unsigned axis);

bool isDefinedOutside(mlir::Value value, mlir::Operation *op);

/// `i` for an index of the form `i`, `i + c`, `i - c` or `c - i`, where `c` is
/// defined outside `scope`. Distinct values of `i` give distinct indices.
mlir::Value stripOffset(mlir::Value index, mlir::Operation *scope);

/// What a load gives if its element holds `value`, provided that each index is
/// below its bound; and otherwise zero bits.
mlir::Value
buildGuarded(IrBuilder &builder, mlir::Value value,
             llvm::ArrayRef<std::pair<mlir::Value, mlir::Value>> bounds);

} // namespace vyre::fuse

#endif // VYRE_DIALECTS_FUSE_PLACES_H
