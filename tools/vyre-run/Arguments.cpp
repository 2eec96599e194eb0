#include "tools/vyre-run/Arguments.h"

#include "conform/reference/NumberFormat.h"
#include "dialects/Literal.h"
#include "ir/core/Try.h"

#include <vyre/Npy.h>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <random>

using namespace vyre;
using llvm::StringRef;

Result<size_t> run::findParameter(const Signature &signature,
                                  std::string_view name) {
  std::vector<StringRef> names;
  for (const Parameter &parameter : signature.parameters) {
    if (parameter.name == name)
      return names.size();
    names.emplace_back(parameter.name);
  }
  Error error{ErrorCode::InvalidArgument,
              "'" + signature.name + "' has no parameter '" +
                  std::string(name) + "'",
              signature.location};
  if (!names.empty())
    error.notes.push_back({"choose from: " + llvm::join(names, ", ")});
  return error;
}

static Result<Buffer> allocate(DataType type, StringRef sizes) {
  llvm::SmallVector<StringRef> parts;
  if (!sizes.empty())
    sizes.split(parts, 'x');
  std::vector<int64_t> shape;
  for (StringRef part : parts)
    if (part.starts_with("-") || part.getAsInteger(10, shape.emplace_back()))
      return Error{ErrorCode::InvalidArgument,
                   "'" + sizes.str() + "' is not a shape such as 64x32"};
  return Buffer::allocate(type, std::move(shape));
}

/// The standard fixes this engine's stream, but not any distribution's.
static void fillRandomly(const Buffer &buffer, uint64_t seed, size_t position) {
  std::seed_seq sequence{seed & UINT32_MAX, seed >> 32,
                         static_cast<uint64_t>(position)};
  std::mt19937_64 engine(sequence);
  const auto &format = reference::NumberFormat::get(buffer.getType());
  // With p bits of precision, every multiple of 2^-p in [-1, 1) is exact.
  int precision = static_cast<int>(format.fractionBits) + 1;
  double unit = std::ldexp(1.0, -precision);
  for (int64_t i = 0; i < buffer.getElementCount(); ++i) {
    uint64_t bits = engine();
    int64_t units = static_cast<int64_t>(bits) >> (63 - precision);
    buffer.setBits(i, format.isFloat()
                          ? format.round(static_cast<double>(units) * unit)
                          : bits & format.mask);
  }
}

static Result<uint64_t> readNumber(const Parameter &parameter,
                                   StringRef value) {
  Result<uint64_t> bits = parseLiteral(value, parameter.type);
  if (uint64_t number = 0; !bits && parameter.signless &&
                           !value.getAsInteger(10, number) &&
                           llvm::isUIntN(getBitWidth(parameter.type), number))
    return number;
  return bits;
}

static bool isFile(const Parameter &parameter, StringRef value) {
  if (value.starts_with("zeros:") || value.starts_with("random:") ||
      (parameter.shape.empty() && readNumber(parameter, value)))
    return false;
  return value.ends_with(".npy") || value == "-" ||
         llvm::sys::fs::exists(value);
}

static Result<Buffer> readValue(const Parameter &parameter, StringRef value,
                                uint64_t seed, size_t position) {
  if (value.consume_front("zeros:"))
    return allocate(parameter.type, value);
  if (value.consume_front("random:")) {
    VYRE_LET(buffer, allocate(parameter.type, value));
    fillRandomly(buffer, seed, position);
    return buffer;
  }
  if (isFile(parameter, value))
    return readNpy(value.str());
  if (parameter.shape.empty()) {
    VYRE_LET(bits, readNumber(parameter, value));
    return Buffer::scalar(parameter.type, bits);
  }
  return Error{ErrorCode::InvalidArgument,
               "'" + value.str() +
                   "' is not a .npy file, zeros:SIZES or random:SIZES"};
}

/// Whether `value` is NAME=VALUE, and not a path that has an = in it.
static bool isNamed(StringRef value) {
  StringRef name = value.split('=').first;
  return name != value && !name.empty() && llvm::all_of(name, [](char c) {
           return llvm::isAlnum(c) || c == '_';
         });
}

/// The value for each parameter. Those without a name fill, in order, the
/// parameters that are left.
static Result<std::vector<StringRef>>
assignValues(const Signature &signature, std::span<const std::string> values) {
  std::vector<std::optional<StringRef>> slots(signature.parameters.size());
  for (StringRef value : llvm::make_filter_range(values, isNamed)) {
    auto [name, rest] = value.split('=');
    VYRE_LET(position, run::findParameter(signature, name));
    if (slots[position])
      return Error{ErrorCode::InvalidArgument,
                   "parameter '" + name.str() + "' is given twice",
                   signature.parameters[position].location};
    slots[position] = rest;
  }
  for (StringRef value : values)
    if (auto slot = llvm::find(slots, std::nullopt);
        !isNamed(value) && slot != slots.end())
      *slot = value;

  Error error{ErrorCode::InvalidArgument,
              llvm::formatv("'{0}' takes {1} argument{2}, but was given {3}",
                            signature.name, slots.size(),
                            slots.size() == 1 ? "" : "s", values.size()),
              signature.location};
  std::vector<StringRef> assigned;
  for (auto [parameter, slot] : llvm::zip(signature.parameters, slots))
    if (slot)
      assigned.push_back(*slot);
    else
      error.notes.push_back({"nothing was given for '" + parameter.name +
                                 "': " + parameter.formatType(),
                             parameter.location});
  if (values.size() != slots.size())
    return error;
  return assigned;
}

Result<std::vector<Buffer>>
run::readArguments(const Signature &signature,
                   std::span<const std::string> values, uint64_t seed) {
  VYRE_LET(assigned, assignValues(signature, values));
  std::vector<Buffer> arguments;
  for (auto [position, parameter] : llvm::enumerate(signature.parameters)) {
    Result<Buffer> argument =
        readValue(parameter, assigned[position], seed, position);
    if (!argument) {
      Error error = argument.error();
      error.notes.push_back({"in the argument for '" + parameter.name +
                                 "': " + parameter.formatType(),
                             parameter.location});
      return error;
    }
    arguments.push_back(std::move(*argument));
  }
  VYRE_TRY(signature.check(arguments));
  return arguments;
}

Result<std::vector<std::string>>
run::listArgumentFiles(const Signature &signature,
                       std::span<const std::string> values) {
  VYRE_LET(assigned, assignValues(signature, values));
  std::vector<std::string> paths;
  for (auto [parameter, value] : llvm::zip(signature.parameters, assigned))
    if (isFile(parameter, value))
      paths.push_back(value.str());
  return paths;
}
