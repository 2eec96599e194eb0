// Buffers and views, as records/Memory.td describes them.

#ifndef VYRE_CONFORM_REFERENCE_VIEW_H
#define VYRE_CONFORM_REFERENCE_VIEW_H

#include "conform/reference/Races.h"
#include "dialects/Registry.h"

namespace vyre::reference {

using Indices = llvm::SmallVector<int64_t, 4>;

/// The elements of an argument, an allocation or a constant array.
struct Memory {
  Buffer buffer;
  /// The parameter's name, or else the op that made the buffer.
  llvm::StringRef name = {};
  mlir::Operation *origin = nullptr;
  /// How many forms were running when it was made. Only the iterations of
  /// deeper ones share it.
  size_t depth = 0;
  bool isReadOnly = false;
  AccessHistory history = {};
  unsigned elementSize = getByteSize(buffer.getType());

  /// `offset` counts elements from the first.
  uint64_t read(int64_t offset) const;
  void write(int64_t offset, uint64_t bits) const;
};

/// A whole buffer, or a view of a source that outlives it.
struct View {
  static View of(Memory memory);

  std::shared_ptr<Memory> memory;
  Indices sizes;
  /// The op that made the view; None for a whole buffer.
  Opcode kind = Opcode::None;
  const View *source = nullptr;
  /// A slice's offsets, or the indices that a pick fixes.
  Indices offsets = {};
  Indices steps = {};
  llvm::ArrayRef<int64_t> axes = {};

  bool contains(llvm::ArrayRef<int64_t> index) const {
    for (size_t axis = 0; axis < index.size(); ++axis)
      if (index[axis] < 0 || index[axis] >= sizes[axis])
        return false;
    return true;
  }

  /// Turns an index that the view contains into the source's index. Fails, and
  /// leaves it, if a reshape's source has no such element.
  bool mapToSource(Indices &index) const;
};

/// Steps to the next index of a box in row-major order; false after the last.
inline bool advance(Indices &index, llvm::ArrayRef<int64_t> extents) {
  for (size_t axis = index.size(); axis-- != 0; index[axis] = 0)
    if (++index[axis] < extents[axis])
      return true;
  return false;
}

/// The index at a row-major position of a box that is not empty.
Indices delinearize(int64_t position, llvm::ArrayRef<int64_t> sizes);

/// "[1, 2]".
std::string formatIndices(llvm::ArrayRef<int64_t> indices);

} // namespace vyre::reference

#endif // VYRE_CONFORM_REFERENCE_VIEW_H
