#ifndef VYRE_SIGNATURE_H
#define VYRE_SIGNATURE_H

#include <vyre/Buffer.h>

namespace vyre {

/// What a function may do with a buffer parameter. Non-exhaustive.
enum class BufferAccess : uint8_t {
  Read = 1,
  /// Stores alone; the elements that are not stored keep their bytes.
  Write = 2,
  ReadWrite = 3,
  NonExhaustive = 255,
};

/// How arguments are passed. Non-exhaustive.
enum class Convention : uint8_t {
  /// One `Buffer` per parameter, in order; a scalar has rank 0.
  Positional = 1,
  NonExhaustive = 255,
};

/// How a program consumes its input. Non-exhaustive.
enum class ExecutionMode : uint8_t {
  /// All arguments are given, the entry runs once, and then results are read.
  Batch = 1,
  NonExhaustive = 255,
};

/// One dimension of a buffer parameter: fixed, named, or neither.
struct Dimension {
  std::optional<int64_t> size = std::nullopt;
  /// Dimensions of one name must be given equal sizes.
  std::string name = {};
};

struct Parameter {
  std::string name;
  DataType type;
  bool isBuffer = false;
  std::vector<Dimension> shape = {};
  BufferAccess access = BufferAccess::Read;
  /// Whether the argument may be other than dense and row-major.
  bool strided = false;
  Location location = {};
  /// Whether the argument may also be unsigned integers of the type's width,
  /// whose bits are then taken as they are.
  bool signless = false;

  /// Whether the argument may have elements of type `given`.
  bool accepts(DataType given) const;
  bool isWritten() const { return isBuffer && access != BufferAccess::Read; }
  /// The type as in program text, such as "f32[n, 4]".
  std::string formatType() const;
};

struct ResultType {
  DataType type;
  bool isBuffer = false;
  unsigned rank = 0;
};

/// The interface of a program's entry function.
struct Signature {
  std::string name;
  std::vector<Parameter> parameters = {};
  std::vector<ResultType> results = {};
  Convention convention = Convention::Positional;
  ExecutionMode mode = ExecutionMode::Batch;
  Location location = {};

  /// Refuses arguments of the wrong count, type, shape or layout, and
  /// arguments that share bytes where one is written. Only a backend that has
  /// memory of its own `acceptsDeviceMemory`.
  Status check(std::span<const Buffer> arguments,
               bool acceptsDeviceMemory = false) const;
};

} // namespace vyre

#endif // VYRE_SIGNATURE_H
