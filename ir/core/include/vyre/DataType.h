#ifndef VYRE_DATATYPE_H
#define VYRE_DATATYPE_H

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace vyre {

/// The type of a scalar or of a buffer's elements.
///
/// Like every public enum of vyre it is non-exhaustive: later releases add
/// values and never reuse one. `NonExhaustive` is never a valid value; it makes
/// a `switch` without `default` draw a warning.
enum class DataType : uint8_t {
  Bool = 1,
  I8 = 2,
  U8 = 3,
  I16 = 4,
  U16 = 5,
  I32 = 6,
  U32 = 7,
  I64 = 8,
  U64 = 9,
  F16 = 10,
  BF16 = 11,
  F32 = 12,
  F64 = 13,
  Index = 14,
  NonExhaustive = 255,
};

/// Every type of this release, in order of value.
std::span<const DataType> getDataTypes();

/// The spelling in program text, such as "u32".
std::string_view getName(DataType type);
std::optional<DataType> parseDataType(std::string_view name);

/// Bytes that an element occupies in a buffer.
unsigned getByteSize(DataType type);
/// Bits in a value: 1 for `bool`, else eight times the byte size.
unsigned getBitWidth(DataType type);

bool isFloat(DataType type);
/// True for the signed and unsigned types and `index`, but not `bool`.
bool isInteger(DataType type);
/// True for the signed integer types and `index`.
bool isSigned(DataType type);

/// Whether data of type `given` may be passed where `expected` is declared:
/// they are the same, or they are `i64` and `index`, which share a layout.
bool isPassableAs(DataType given, DataType expected);

/// The type that has the layout of `T`, or `NonExhaustive`. Specialise it for a
/// type of your own, such as a 16-bit float.
template <typename T>
inline constexpr DataType dataTypeOf = [] {
  using enum DataType;
  if constexpr (std::is_same_v<T, bool>)
    return Bool;
  else if constexpr (std::is_same_v<T, float>)
    return F32;
  else if constexpr (std::is_same_v<T, double>)
    return F64;
  else if constexpr (!std::is_integral_v<T>)
    return NonExhaustive;
  else if constexpr (sizeof(T) == 1)
    return std::is_signed_v<T> ? I8 : U8;
  else if constexpr (sizeof(T) == 2)
    return std::is_signed_v<T> ? I16 : U16;
  else if constexpr (sizeof(T) == 4)
    return std::is_signed_v<T> ? I32 : U32;
  else if constexpr (sizeof(T) == 8)
    return std::is_signed_v<T> ? I64 : U64;
  else
    return NonExhaustive;
}();

/// A C++ type that a buffer can hold.
template <typename T>
concept BufferElement =
    dataTypeOf<std::remove_const_t<T>> != DataType::NonExhaustive;

} // namespace vyre

#endif // VYRE_DATATYPE_H
