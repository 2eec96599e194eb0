#include "conform/cases/TemplateArguments.h"

#include "conform/cases/Notation.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::StringRef;

using Sizes = std::vector<int64_t>;

static StringRef lookup(const Bindings &inputs, StringRef name,
                        StringRef otherwise) {
  for (const auto &[known, value] : inputs)
    if (known == name)
      return value;
  return otherwise;
}

Result<std::vector<uint64_t>>
conform::parsePattern(StringRef text, DataType type, const Bindings &inputs) {
  std::vector<uint64_t> pattern;
  for (StringRef word : llvm::split(text.trim("[]"), ',')) {
    VYRE_LET(bits, parseValue(lookup(inputs, word, word), type));
    pattern.push_back(bits);
  }
  return pattern;
}

static Result<Sizes> resolveShape(const Parameter &parameter,
                                  const Bindings &inputs) {
  Sizes shape;
  for (const Dimension &dimension : parameter.shape) {
    int64_t size = dimension.size.value_or(0);
    if (!dimension.size &&
        lookup(inputs, dimension.name, "").getAsInteger(10, size))
      return makeNotationError("'" + parameter.name + "' lacks a size");
    shape.push_back(size);
  }
  return shape;
}

/// "layout" is "gaps", "columns" (column-major), "repeats" (a stride of 0,
/// where the buffer is only read) or "dense".
static Sizes chooseStrides(const Parameter &parameter, const Sizes &shape,
                           StringRef layout) {
  if (!parameter.strided || layout == "dense" || shape.empty())
    return {};
  Sizes strides(shape.size());
  int64_t stride = layout == "gaps" ? 3 : 1;
  for (size_t k : llvm::seq(shape.size())) {
    size_t axis = layout == "columns" ? k : shape.size() - 1 - k;
    strides[axis] = stride;
    stride = stride * shape[axis] + 1;
  }
  if (layout == "repeats" && !parameter.isWritten())
    strides.front() = 0;
  return strides;
}

static Status fill(const Buffer &buffer, StringRef text, const Bindings &inputs,
                   Random &random, bool isScalar) {
  DataType type = buffer.getType();
  auto generate = [&](auto next) {
    for (int64_t position : llvm::seq(buffer.getElementCount()))
      buffer.setBits(position, next());
    return Status();
  };
  if (text == "tame")
    return generate([&] { return drawTame(type, random); });
  // In memory, any byte but 0 is true.
  if (text == "any" && type == DataType::Bool && !isScalar)
    return generate([&] { return random.below(2) * random.below(256); });
  if (text == "any")
    return generate([&] { return drawAny(type, random); });
  if (text.consume_front("~")) {
    auto range = parseRange(text);
    if (!range)
      return makeNotationError("expected '~LOW..HIGH'");
    return generate([&] {
      return fromInteger(type, random.between(range->first, range->second));
    });
  }
  VYRE_LET(pattern, parsePattern(text, type, inputs));
  size_t next = 0;
  return generate([&] {
    next = next == pattern.size() ? 0 : next;
    return pattern[next++];
  });
}

static bool declares(const Signature &signature, StringRef name) {
  return llvm::any_of(signature.parameters, [&](const Parameter &parameter) {
    return parameter.name == name ||
           llvm::any_of(parameter.shape,
                        [&](const Dimension &d) { return d.name == name; });
  });
}

Result<Arguments> conform::makeTemplateArguments(const Signature &signature,
                                                 const Bindings &inputs,
                                                 Random random) {
  for (const auto &[name, value] : inputs)
    if (name != "layout" && !declares(signature, name))
      return makeNotationError("'" + name + "' is no parameter or size");

  Arguments arguments;
  for (const Parameter &parameter : signature.parameters) {
    if (parameter.isBuffer) {
      VYRE_LET(shape, resolveShape(parameter, inputs));
      VYRE_TRY(arguments.add(
          parameter.type, shape,
          chooseStrides(parameter, shape, lookup(inputs, "layout", "gaps"))));
    } else {
      arguments.addScalar(parameter.type, 0);
    }
    VYRE_TRY(fill(arguments.getBuffers().back(),
                  lookup(inputs, parameter.name, "tame"), inputs, random,
                  !parameter.isBuffer));
  }
  return arguments;
}
