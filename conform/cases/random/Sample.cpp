#include "conform/cases/random/Sample.h"

#include "conform/cases/random/Nests.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::conform;
using namespace vyre::conform::generator;

/// Compiling costs more than running, so a program is run several times.
static constexpr unsigned runCount = 3;

/// The first run keeps floats finite, so that sums show their order. The second
/// is rich in edges, and the third has small integers, so that values tie.
static uint64_t drawElement(DataType type, unsigned run, Random &random) {
  if (type == DataType::Bool && run == 1)
    return random.below(2) * random.below(256);
  if (run == 1)
    return drawAny(type, random);
  if (type == DataType::Index || run == 2)
    return fromInteger(type, random.between(-2, 11));
  return drawTame(type, random);
}

/// With gaps, perhaps column-major, and for an input perhaps with a stride of
/// 0.
static Result<Buffer> allocateStrided(const Declaration &parameter,
                                      std::vector<int64_t> shape,
                                      Random &random) {
  std::vector<int64_t> strides(shape.size());
  bool isRowMajor = random.below(2) == 0;
  int64_t span = random.between(1, 3);
  for (size_t i = 0; i < shape.size(); ++i) {
    size_t axis = isRowMajor ? shape.size() - 1 - i : i;
    if (parameter.access == BufferAccess::Read && random.below(8) == 0)
      continue;
    strides[axis] = span;
    span = span * std::max<int64_t>(shape[axis], 1) + random.between(0, 2);
  }
  VYRE_LET(room, Buffer::allocate(parameter.type, {span}));
  return Buffer::wrap(parameter.type, std::move(shape), room.getBytes().data(),
                      strides, std::make_shared<Buffer>(room));
}

Result<std::vector<Buffer>>
generator::drawArguments(llvm::ArrayRef<Declaration> parameters, unsigned run,
                         Random &random) {
  std::map<std::string, int64_t> named;
  std::vector<Buffer> arguments;
  for (const Declaration &parameter : parameters) {
    std::vector<int64_t> shape;
    for (const Extent &size : parameter.sizes.value_or(Extents())) {
      int64_t drawn = drawAwkwardSize(random, size.bound, /*isLarge=*/run == 0);
      shape.push_back(size.isConstant()
                          ? size.bound
                          : named.emplace(size.name, drawn).first->second);
    }
    VYRE_LET(buffer, parameter.isStrided
                         ? allocateStrided(parameter, shape, random)
                         : Buffer::allocate(parameter.type, shape));
    for (int64_t i = 0; i < buffer.getElementCount(); ++i)
      buffer.setBits(i, drawElement(parameter.type, run, random));
    arguments.push_back(buffer);
  }
  return arguments;
}

Track conform::getSampleTrack(uint64_t number) {
  return number % 2 == 0 ? Track::Integer : Track::Float;
}

template <typename AnyWriter>
static Result<Sample> writeSample(AnyWriter writer, Random &random) {
  Sample sample{writer.writeProgram(), {}};
  for (unsigned run = 0; run < runCount; ++run) {
    VYRE_LET(arguments, drawArguments(writer.getParameters(), run, random));
    sample.runs.push_back(std::move(arguments));
  }
  return sample;
}

Result<Sample> conform::generateSample(uint64_t seed, uint64_t number) {
  Random random(seed, "program " + std::to_string(number));
  Track track = getSampleTrack(number);
  if (number % 8 >= 6)
    return writeSample(NestWriter(random, track), random);
  return writeSample(Writer(random, track), random);
}

Result<Arguments> conform::placeArguments(std::span<const Buffer> buffers) {
  Arguments arguments;
  for (const Buffer &buffer : buffers) {
    VYRE_LET(copy,
             arguments.add(
                 buffer.getType(),
                 {buffer.getShape().begin(), buffer.getShape().end()},
                 {buffer.getStrides().begin(), buffer.getStrides().end()}));
    for (int64_t i = 0; i < buffer.getElementCount(); ++i)
      copy.setBits(i, buffer.getBits(i));
  }
  return arguments;
}
