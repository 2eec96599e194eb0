#ifndef VYRE_IR_CORE_SHAPE_H
#define VYRE_IR_CORE_SHAPE_H

#include <vyre/DataType.h>
#include <vyre/Error.h>

#include <span>

namespace vyre {

/// The size of a dense array, or why there can be no such array.
Result<size_t> getDenseByteSize(DataType type, std::span<const int64_t> shape);

/// Row-major strides, in elements.
std::vector<int64_t> getDenseStrides(std::span<const int64_t> shape);

/// "f32[3, 4]", as in program text.
std::string formatArrayType(DataType type, std::span<const int64_t> shape);

} // namespace vyre

#endif // VYRE_IR_CORE_SHAPE_H
