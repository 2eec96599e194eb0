#ifndef VYRE_TESTS_BACKENDS_FLOATS_OPERANDS_H
#define VYRE_TESTS_BACKENDS_FLOATS_OPERANDS_H

#include <vyre/DataType.h>

#include <array>
#include <vector>

namespace vyre::test {

using Row = std::array<uint64_t, 3>;

/// Rows whose first `arity` columns are operands of `type`: edge values
/// crossed, ties, neighbours and random bits, or every value of a type of up to
/// 16 bits if `arity` is 1.
std::vector<Row> getOperands(DataType type, unsigned arity);

} // namespace vyre::test

#endif // VYRE_TESTS_BACKENDS_FLOATS_OPERANDS_H
