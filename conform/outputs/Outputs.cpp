#include "conform/outputs/Outputs.h"

#include "dialects/Literal.h"
#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

using namespace vyre;
using namespace vyre::conform;

const std::string &Output::getHash() const {
  if (cachedHash.empty())
    cachedHash = hashBuffer(buffer);
  return cachedHash;
}

std::string Output::formatType() const {
  return isBuffer ? formatArrayType(type, buffer.getShape())
                  : std::string(getName(type));
}

std::vector<Output> conform::getOutputs(const Signature &signature,
                                        std::span<const Buffer> arguments,
                                        std::span<const Buffer> results) {
  std::vector<Output> outputs;
  for (auto [i, parameter] : llvm::enumerate(signature.parameters))
    if (parameter.isWritten())
      outputs.push_back(
          {i, parameter.name,
           parameter.signless ? arguments[i].getType() : parameter.type, true,
           arguments[i]});
  for (auto [i, type, result] : llvm::enumerate(signature.results, results))
    outputs.push_back({arguments.size() + i, "result " + std::to_string(i),
                       type.type, type.isBuffer, result});
  return outputs;
}

static Result<Buffer> copyBuffer(const Buffer &buffer) {
  if (buffer.isDense())
    return buffer.clone();
  VYRE_LET(room,
           Buffer::allocate(DataType::U8,
                            {static_cast<int64_t>(buffer.getBytes().size())}));
  std::ranges::copy(buffer.getBytes(), room.getBytes().begin());
  return Buffer::wrap(buffer.getType(),
                      {buffer.getShape().begin(), buffer.getShape().end()},
                      room.getBytes().data(),
                      {buffer.getStrides().begin(), buffer.getStrides().end()},
                      std::make_shared<Buffer>(room));
}

Result<std::vector<Buffer>>
conform::copyBuffers(std::span<const Buffer> buffers) {
  std::vector<Buffer> copies;
  for (const Buffer &buffer : buffers) {
    VYRE_LET(copy, copyBuffer(buffer));
    copies.push_back(std::move(copy));
  }
  return copies;
}

Outcome conform::runOnCopies(const Executable &executable,
                             std::span<const Buffer> arguments) {
  VYRE_LET(copies, copyBuffers(arguments));
  VYRE_LET(results, executable.run(copies));
  return getOutputs(executable.getSignature(), copies, results);
}

std::optional<int64_t> conform::findFirstDifference(const Buffer &x,
                                                    const Buffer &y) {
  if (x.isDense() && y.isDense() &&
      std::ranges::equal(x.getBytes(), y.getBytes()))
    return std::nullopt;
  for (int64_t position = 0; position < x.getElementCount(); ++position)
    if (x.getBits(position) != y.getBits(position))
      return position;
  return std::nullopt;
}

static std::string describeElement(const Output &output, int64_t position) {
  uint64_t bits = output.buffer.getBits(position);
  return formatLiteral(bits, output.type) + " (bits 0x" +
         llvm::utohexstr(bits, /*LowerCase=*/true,
                         2 * getByteSize(output.type)) +
         ")";
}

static std::string describePlace(const Output &output, int64_t position) {
  if (!output.isBuffer)
    return output.name;
  std::vector<std::string> index;
  for (int64_t size : llvm::reverse(output.buffer.getShape())) {
    index.push_back(std::to_string(position % size));
    position /= size;
  }
  return output.name + "[" + llvm::join(llvm::reverse(index), ", ") + "]";
}

static Error describeMismatch(const std::string &what,
                              const std::string &subject,
                              const std::string &actual,
                              const std::string &expected) {
  return {ErrorCode::ResultMismatch, what + " differs: " + subject + " gives " +
                                         actual + ", and the reference " +
                                         expected};
}

static Status compareFailures(const Outcome &actual, const Outcome &reference,
                              const std::string &subject) {
  if (!actual && !reference &&
      actual.error().checkCode == reference.error().checkCode &&
      actual.error().location == reference.error().location &&
      actual.error().message == reference.error().message)
    return {};
  auto describe = [](const Outcome &outcome) -> std::string {
    if (outcome)
      return "success";
    return "\"" + outcome.error().message + "\" at " +
           outcome.error().location.str();
  };
  return describeMismatch("the outcome", subject, describe(actual),
                          describe(reference));
}

Status conform::compareOutcomes(const Outcome &actual, const Outcome &reference,
                                const std::string &subject) {
  for (const Outcome *outcome : {&reference, &actual})
    if (!*outcome && outcome->error().code != ErrorCode::CheckFailed)
      return outcome->error();
  if (!actual || !reference)
    return compareFailures(actual, reference, subject);
  if (actual->size() != reference->size())
    return describeMismatch("the number of outputs", subject,
                            std::to_string(actual->size()),
                            std::to_string(reference->size()));

  for (auto [x, y] : llvm::zip(*actual, *reference)) {
    if (x.formatType() != y.formatType() ||
        !isPassableAs(x.buffer.getType(), y.type) ||
        x.buffer.getRank() != y.buffer.getRank())
      return describeMismatch(
          "the type of " + y.name, subject,
          formatArrayType(x.buffer.getType(), x.buffer.getShape()),
          y.formatType());
    if (std::optional<int64_t> at = findFirstDifference(x.buffer, y.buffer))
      return describeMismatch(describePlace(y, *at), subject,
                              describeElement(x, *at), describeElement(y, *at));
  }
  return {};
}

std::string conform::hashText(std::string_view text) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)),
                     /*LowerCase=*/true);
}

std::string conform::hashBuffer(const Buffer &buffer) {
  if (buffer.isDense())
    return hashText({reinterpret_cast<const char *>(buffer.getBytes().data()),
                     buffer.getBytes().size()});
  std::string bytes;
  for (int64_t position = 0; position < buffer.getElementCount(); ++position)
    for (unsigned byte = 0; byte < getByteSize(buffer.getType()); ++byte)
      bytes += static_cast<char>(buffer.getBits(position) >> 8 * byte);
  return hashText(bytes);
}

std::string conform::hashOutputs(std::span<const Output> outputs) {
  std::string lines;
  for (const Output &output : outputs)
    lines += output.formatType() + " " + output.getHash() + "\n";
  return hashText(lines);
}
