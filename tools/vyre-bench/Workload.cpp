#include "tools/vyre-bench/Workload.h"

#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/xxhash.h"

#include <bit>
#include <cmath>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

using namespace vyre;
using namespace vyre::bench;

void bench::forEachPart(
    int64_t count, const std::function<void(int64_t, int64_t, int64_t)> &body) {
  llvm::parallelFor(0, partCount, [&](size_t position) {
    auto part = static_cast<int64_t>(position);
    body(part, count * part / partCount, count * (part + 1) / partCount);
  });
}

void Random::fill(float *to, int64_t count, float low, float high) const {
  forEach(count, [=, *this](int64_t i) { to[i] = get(i, low, high); });
}

/// An operand in a file that has no name, and so goes when the process does.
static Result<Operand> createShared(std::string name, Role role, DataType type,
                                    const std::vector<int64_t> &shape) {
  VYRE_LET(size, getDenseByteSize(type, shape));
  int file = memfd_create("vyre-bench", MFD_CLOEXEC);
  void *data = MAP_FAILED;
  if (file >= 0 && ftruncate(file, static_cast<off_t>(size)) == 0)
    data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (data == MAP_FAILED) {
    Error error{ErrorCode::OutOfMemory,
                llvm::formatv("cannot map {0} bytes for '{1}': {2}", size, name,
                              std::strerror(errno))};
    close(file);
    return error;
  }
  std::shared_ptr<void> owner(data, [file, length = size](void *start) {
    munmap(start, length);
    close(file);
  });
  VYRE_LET(buffer, Buffer::wrap(type, shape, data, {}, std::move(owner)));
  return Operand{std::move(name), role, buffer,
                 llvm::formatv("/proc/{0}/fd/{1}", getpid(), file)};
}

void Workload::addScalar(std::string name, float value) {
  operands.push_back(
      {std::move(name), Role::Scalar,
       Buffer::scalar(DataType::F32, std::bit_cast<uint32_t>(value))});
}

void Workload::addIndex(std::string name, int64_t value) {
  operands.push_back(
      {std::move(name), Role::Scalar, Buffer::scalar(DataType::Index, value)});
}

void *Workload::addArray(std::string name, Role role,
                         const std::vector<int64_t> &shape, DataType type) {
  Result<Operand> operand = createShared(std::move(name), role, type, shape);
  Result<Buffer> toFill = !operand ? operand.error()
                          : role == Role::Input
                              ? Result<Buffer>(operand->buffer)
                              : Buffer::allocate(type, shape);
  if (!toFill) {
    status = toFill.error();
    return nullptr;
  }
  if (role != Role::Input)
    operand->expected = *toFill;
  operands.push_back(std::move(*operand));
  return toFill->getBytes().data();
}

float *Workload::addInitial() {
  if (!status)
    return nullptr;
  Result<Buffer> initial = operands.back().expected->clone();
  if (!initial) {
    status = initial.error();
    return nullptr;
  }
  operands.back().initial = *initial;
  return reinterpret_cast<float *>(initial->getBytes().data());
}

std::vector<Buffer> Workload::getArguments() const {
  std::vector<Buffer> arguments;
  for (const Operand &operand : operands)
    if (operand.role != Role::Result)
      arguments.push_back(operand.buffer);
  return arguments;
}

double Workload::getArgumentBytes() const {
  double bytes = 0;
  for (const Buffer &argument : getArguments())
    bytes += static_cast<double>(argument.getBytes().size());
  return bytes;
}

void Workload::resetOutputs() const {
  for (const Operand &operand : operands) {
    std::span<std::byte> bytes = operand.buffer.getBytes();
    if (operand.initial)
      std::ranges::copy(operand.initial->getBytes(), bytes.begin());
    else if (operand.expected)
      forEachPart(std::ssize(bytes), [&](int64_t, int64_t begin, int64_t end) {
        std::memset(bytes.data() + begin, 0xFF, end - begin);
      });
  }
}

Status Workload::setResults(std::span<const Buffer> results) const {
  Error mismatch{ErrorCode::ResultMismatch,
                 "the program's results are not of this row's types"};
  for (const Operand &operand : operands) {
    if (operand.role != Role::Result)
      continue;
    if (results.empty() || results[0].getRank() != 0 ||
        results[0].getType() != operand.buffer.getType())
      return mismatch;
    operand.buffer.setBits(0, results[0].getBits());
    results = results.subspan(1);
  }
  return results.empty() ? Status() : mismatch;
}

template <typename T>
static const T *getElements(const Buffer &buffer) {
  return reinterpret_cast<const T *>(buffer.getBytes().data());
}

/// The root mean square of a sample of the values that are not NaN.
template <typename T>
static double findMagnitude(const T *values, int64_t count) {
  double squares = 0, seen = 0;
  for (int64_t i = 0; i < count; i += (count >> 14) | 1) {
    auto value = static_cast<double>(values[i]);
    if (!std::isnan(value)) {
      squares += value * value;
      ++seen;
    }
  }
  return squares > 0 ? std::sqrt(squares / seen) : 1;
}

template <typename T>
static Result<double> checkOperand(const Operand &operand, double magnitude,
                                   double tolerance) {
  const T *actual = getElements<T>(operand.buffer);
  const T *expected = getElements<T>(*operand.expected);
  int64_t count = operand.buffer.getElementCount();
  if (magnitude == 0)
    magnitude = findMagnitude(expected, count);

  // The error, and the position negated, so that the first of equals wins.
  std::vector<std::pair<double, int64_t>> worst(partCount);
  forEachPart(count, [&](int64_t part, int64_t begin, int64_t end) {
    std::pair<double, int64_t> most;
    for (int64_t i = begin; i < end; ++i) {
      double got = actual[i], wanted = expected[i];
      double error = std::abs(got - wanted) / (std::abs(wanted) + magnitude);
      if (error <= most.first || (std::isnan(got) && std::isnan(wanted)))
        continue;
      if (std::isnan(error))
        error = INFINITY;
      if (error > most.first)
        most = {error, -i};
    }
    worst[part] = most;
  });
  auto [error, negated] = std::ranges::max(worst);
  if (error <= tolerance)
    return error;
  return Error{ErrorCode::ResultMismatch,
               llvm::formatv("element {0} of '{1}' is {2:e7}, not {3:e7}",
                             -negated, operand.name,
                             static_cast<double>(actual[-negated]),
                             static_cast<double>(expected[-negated]))};
}

Result<double> Workload::check(double tolerance) const {
  double most = 0;
  for (const Operand &operand : operands) {
    if (!operand.expected)
      continue;
    DataType type = operand.buffer.getType();
    VYRE_LET(error, type == DataType::F32
                        ? checkOperand<float>(operand, magnitude, tolerance)
                    : type == DataType::F64
                        ? checkOperand<double>(operand, magnitude, tolerance)
                        : checkOperand<int32_t>(operand, 1, 0));
    most = std::max(most, error);
  }
  return most;
}

uint64_t Workload::hashOutputs() const {
  std::vector<uint64_t> hashes;
  for (const Operand &operand : operands) {
    if (!operand.expected)
      continue;
    const auto *bytes = getElements<uint8_t>(operand.buffer);
    size_t first = hashes.size();
    hashes.resize(first + partCount);
    forEachPart(std::ssize(operand.buffer.getBytes()),
                [&](int64_t part, int64_t begin, int64_t end) {
                  hashes[first + part] = llvm::xxh3_64bits(
                      llvm::ArrayRef(bytes + begin, bytes + end));
                });
  }
  return llvm::xxh3_64bits(
      llvm::ArrayRef(reinterpret_cast<const uint8_t *>(hashes.data()),
                     hashes.size() * sizeof(uint64_t)));
}
