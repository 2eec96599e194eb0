#include <vyre/Signature.h>

#include "ir/core/Overlap.h"
#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <array>
#include <memory_resource>

using namespace vyre;

bool Parameter::accepts(DataType given) const {
  return isPassableAs(given, type) || (signless && isInteger(given) &&
                                       getBitWidth(given) == getBitWidth(type));
}

std::string Parameter::formatType() const {
  std::string text(getName(type));
  if (!isBuffer)
    return text;
  text += "[";
  for (const Dimension &dimension : shape) {
    if (&dimension != shape.data())
      text += ", ";
    if (dimension.size)
      text += std::to_string(*dimension.size);
    else
      text += dimension.name.empty() ? "?" : dimension.name;
  }
  return text + "]";
}

namespace {
/// Where a named size got its value.
struct NamedSize {
  std::string_view name;
  int64_t size;
  const Parameter *source;
};
using NamedSizes = std::pmr::vector<NamedSize>;
} // namespace

static std::string quote(const Parameter &parameter) {
  return "'" + parameter.name + "'";
}

static Error describeMismatch(ErrorCode code, const Parameter &parameter,
                              const Buffer &argument) {
  std::string given =
      argument.getRank() == 0
          ? "a scalar " + std::string(getName(argument.getType()))
          : formatArrayType(argument.getType(), argument.getShape());
  return {code,
          "parameter " + quote(parameter) + " expects " +
              parameter.formatType() + ", but was given " + given,
          parameter.location};
}

static Status checkShape(const Parameter &parameter, const Buffer &argument,
                         NamedSizes &namedSizes) {
  if (argument.getRank() != parameter.shape.size())
    return describeMismatch(ErrorCode::ShapeMismatch, parameter, argument);
  for (unsigned axis = 0; axis < argument.getRank(); ++axis) {
    const Dimension &dimension = parameter.shape[axis];
    int64_t size = argument.getShape()[axis];
    if (dimension.size && *dimension.size != size)
      return describeMismatch(ErrorCode::ShapeMismatch, parameter, argument);
    if (dimension.name.empty())
      continue;
    auto found =
        std::ranges::find(namedSizes, dimension.name, &NamedSize::name);
    const NamedSize &known = found != namedSizes.end()
                                 ? *found
                                 : namedSizes.emplace_back(NamedSize{
                                       dimension.name, size, &parameter});
    if (known.size == size)
      continue;
    Error error =
        describeMismatch(ErrorCode::ShapeMismatch, parameter, argument);
    error.notes.push_back({dimension.name + " is " +
                               std::to_string(known.size) +
                               " in the argument of " + quote(*known.source),
                           known.source->location});
    return error;
  }
  return {};
}

static Status checkResidence(const Parameter &parameter, const Buffer &argument,
                             bool acceptsDeviceMemory) {
  if (parameter.isWritten() && argument.isReadOnly())
    return Error{ErrorCode::InvalidArgument,
                 "parameter " + quote(parameter) +
                     " is written, but was given const elements",
                 parameter.location};
  if (argument.getDeviceMemory() &&
      !(acceptsDeviceMemory && parameter.isBuffer))
    return Error{ErrorCode::InvalidArgument,
                 "parameter " + quote(parameter) +
                     " expects host memory, but was given a device's",
                 parameter.location,
                 {{"pass its clone(), which is in host memory"}}};
  return {};
}

static Status checkLayout(const Parameter &parameter, const Buffer &argument) {
  if (argument.isDense())
    return {};
  if (!parameter.strided)
    return Error{ErrorCode::InvalidArgument,
                 "parameter " + quote(parameter) +
                     " expects a dense, row-major buffer, but was given a "
                     "strided one",
                 parameter.location,
                 {{"pass a dense copy, or declare the parameter 'strided'"}}};
  Overlap overlap =
      parameter.isWritten() ? findSelfOverlap(argument) : Overlap::No;
  if (overlap == Overlap::No)
    return {};
  return Error{ErrorCode::AliasedArguments,
               "parameter " + quote(parameter) +
                   " is written, but elements of its argument " +
                   (overlap == Overlap::Yes ? "share" : "may share") + " bytes",
               parameter.location};
}

static Status checkAliasing(std::span<const Parameter> parameters,
                            std::span<const Buffer> arguments) {
  // A model has hundreds of parameters, and writes few.
  for (size_t written = 0; written < parameters.size(); ++written) {
    if (!parameters[written].isWritten())
      continue;
    for (size_t other = 0; other < parameters.size(); ++other) {
      if (other == written || !parameters[other].isBuffer)
        continue;
      auto [earlier, later] = std::minmax(written, other);
      const Parameter &a = parameters[earlier];
      const Parameter &b = parameters[later];
      Overlap overlap = findOverlap(arguments[earlier], arguments[later]);
      if (overlap == Overlap::No)
        continue;
      return Error{ErrorCode::AliasedArguments,
                   "the arguments of " + quote(a) + " and " + quote(b) +
                       (overlap == Overlap::Yes ? " share" : " may share") +
                       " bytes, and " + quote(b.isWritten() ? b : a) +
                       " is written",
                   b.location,
                   {{quote(a) + " is declared here", a.location},
                    {"to work in place, use one read-write parameter"}}};
    }
  }
  return {};
}

Status Signature::check(std::span<const Buffer> arguments,
                        bool acceptsDeviceMemory) const {
  if (arguments.size() != parameters.size()) {
    Error error{ErrorCode::InvalidArgument,
                "'" + name + "' takes " + std::to_string(parameters.size()) +
                    (parameters.size() == 1 ? " argument" : " arguments") +
                    ", but was given " + std::to_string(arguments.size()),
                location};
    for (size_t i = arguments.size(); i < parameters.size(); ++i)
      error.notes.push_back({"nothing was given for " + quote(parameters[i]) +
                                 ": " + parameters[i].formatType(),
                             parameters[i].location});
    return error;
  }
  // Every run is checked, so the usual case stays off the heap.
  std::array<std::byte, 2048> room;
  std::pmr::monotonic_buffer_resource arena(room.data(), room.size());
  NamedSizes namedSizes(&arena);
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!parameters[i].accepts(arguments[i].getType()))
      return describeMismatch(ErrorCode::TypeMismatch, parameters[i],
                              arguments[i]);
    VYRE_TRY(checkShape(parameters[i], arguments[i], namedSizes));
    VYRE_TRY(checkLayout(parameters[i], arguments[i]));
    VYRE_TRY(checkResidence(parameters[i], arguments[i], acceptsDeviceMemory));
  }
  return checkAliasing(parameters, arguments);
}
