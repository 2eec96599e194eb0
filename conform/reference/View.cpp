#include "conform/reference/View.h"

#include "llvm/Support/Endian.h"

using namespace vyre;
using namespace vyre::reference;
namespace endian = llvm::support::endian;

uint64_t Memory::read(int64_t offset) const {
  const std::byte *address = buffer.getBytes().data() + offset * elementSize;
  switch (elementSize) {
  case 8:
    return endian::read64le(address);
  case 4:
    return endian::read32le(address);
  case 2:
    return endian::read16le(address);
  default:
    auto byte = static_cast<uint8_t>(*address);
    return buffer.getType() == DataType::Bool ? byte != 0 : byte;
  }
}

void Memory::write(int64_t offset, uint64_t bits) const {
  std::byte *address = buffer.getBytes().data() + offset * elementSize;
  switch (elementSize) {
  case 8:
    return endian::write64le(address, bits);
  case 4:
    return endian::write32le(address, bits);
  case 2:
    return endian::write16le(address, bits);
  default:
    *address = static_cast<std::byte>(bits);
  }
}

View View::of(Memory memory) {
  Indices sizes(memory.buffer.getShape().begin(),
                memory.buffer.getShape().end());
  return {std::make_shared<Memory>(std::move(memory)), std::move(sizes)};
}

/// `x * y + z` in wrapping arithmetic.
static int64_t multiplyAdd(uint64_t x, uint64_t y, uint64_t z) {
  return static_cast<int64_t>(x * y + z);
}

bool View::mapToSource(Indices &index) const {
  Indices mapped(source->sizes.size());
  switch (kind) {
  case Opcode::Slice:
    for (size_t axis = 0; axis < mapped.size(); ++axis)
      mapped[axis] = multiplyAdd(index[axis], steps[axis], offsets[axis]);
    break;
  case Opcode::Transpose:
    for (size_t axis = 0; axis < mapped.size(); ++axis)
      mapped[axes[axis]] = index[axis];
    break;
  case Opcode::Broadcast:
    for (size_t axis = 0; axis < mapped.size(); ++axis)
      mapped[axis] = index[axes[axis]];
    break;
  case Opcode::Pick:
    llvm::copy(index, llvm::copy(offsets, mapped.begin()));
    break;
  default: {
    int64_t position = 0;
    for (size_t axis = 0; axis < index.size(); ++axis)
      position = multiplyAdd(position, sizes[axis], index[axis]);
    int64_t count = 1;
    for (int64_t size : source->sizes)
      count = multiplyAdd(count, size, 0);
    if (position < 0 || position >= count)
      return false;
    mapped = delinearize(position, source->sizes);
  }
  }
  index = std::move(mapped);
  return true;
}

Indices reference::delinearize(int64_t position,
                               llvm::ArrayRef<int64_t> sizes) {
  Indices index(sizes.size());
  for (size_t axis = sizes.size(); axis-- != 0; position /= sizes[axis])
    index[axis] = position % sizes[axis];
  return index;
}

std::string reference::formatIndices(llvm::ArrayRef<int64_t> indices) {
  return llvm::formatv("[{0}]",
                       llvm::make_range(indices.begin(), indices.end()));
}
