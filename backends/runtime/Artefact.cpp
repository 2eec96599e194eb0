// One list of fields per structure serves both to write it and to read it. The
// lists are structured bindings, so a new field does not compile until it is
// given a place here, and `artefactVersion` is raised.

#include "backends/runtime/Artefact.h"

#include "backends/runtime/VerifyPlan.h"
#include "ir/core/Envelope.h"
#include "ir/core/File.h"
#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <concepts>
#include <limits>

using namespace vyre;
using namespace vyre::plan;

/// Calls `visit` with all the fields of a structure, which may be const.
#define VYRE_FIELDS(Type, ...)                                                 \
  template <typename T, typename Visit>                                        \
    requires std::same_as<std::remove_const_t<T>, Type>                        \
  static void visitFields(T &object, Visit &visit) {                           \
    auto &[__VA_ARGS__] = object;                                              \
    visit(__VA_ARGS__);                                                        \
  }

VYRE_FIELDS(Location, file, line, column)
VYRE_FIELDS(Note, message, location)
VYRE_FIELDS(Error, code, message, location, notes, checkCode)
VYRE_FIELDS(Dimension, size, name)
VYRE_FIELDS(Parameter, name, type, isBuffer, shape, access, strided, location,
            signless)
VYRE_FIELDS(ResultType, type, isBuffer, rank)
VYRE_FIELDS(Signature, name, parameters, results, convention, mode, location)
VYRE_FIELDS(Set, result, value)
VYRE_FIELDS(Compute, op, result, operands)
VYRE_FIELDS(Inspect, property, result, parameter, axis)
VYRE_FIELDS(Allocate, slot, type, shape, zeroed, location)
VYRE_FIELDS(Release, slot)
VYRE_FIELDS(Dispatch, kernel, groups, grain, buffers, scalars)
VYRE_FIELDS(Read, result, slot, element)
VYRE_FIELDS(Loop, test, condition, body)
VYRE_FIELDS(Branch, condition, whenTrue, whenFalse)
VYRE_FIELDS(Raise, failure)
VYRE_FIELDS(Step, action)
VYRE_FIELDS(MachineKernel, offset)
VYRE_FIELDS(MachineCode::Pointer, offset, import)
VYRE_FIELDS(MachineCode, architecture, features, bytes, pointers)
VYRE_FIELDS(PtxKernel, text, dynamicSharedBytes)
VYRE_FIELDS(SpirvKernel, words, bindings, pushBytes)
VYRE_FIELDS(Kernel, name, workgroupSize, subgroupSize, location, code)
VYRE_FIELDS(Plan, backend, signature, registerCount, slotCount, constants,
            steps, results, failures, kernels, machineCode, remarks)
VYRE_FIELDS(Artefact, origin, plans)

template <typename T>
concept Number = std::integral<T> || std::is_enum_v<T>;

static bool isKnown(DataType type) { return getByteSize(type) != 0; }
static bool isKnown(BufferAccess access) {
  return access >= BufferAccess::Read && access <= BufferAccess::ReadWrite;
}
static bool isKnown(Convention convention) {
  return convention == Convention::Positional;
}
static bool isKnown(ExecutionMode mode) { return mode == ExecutionMode::Batch; }
static bool isKnown(Inspect::Property property) {
  return property <= Inspect::Property::Address;
}
/// The verifier sees to operators, and any error code can be reported.
static bool isKnown(Number auto) { return true; }

namespace {
class Writer {
public:
  void operator()(const auto &...values) { (write(values), ...); }

  std::string bytes;
  bool metAddress = false;

private:
  template <Number T>
  void write(const T &value) {
    auto rest = static_cast<uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7)
      bytes += static_cast<char>(rest | 0x80);
    bytes += static_cast<char>(rest);
  }
  void write(const std::string &text) {
    write(text.size());
    bytes += text;
  }
  template <typename T>
  void write(const std::vector<T> &items) {
    write(items.size());
    for (const T &item : items)
      write(item);
  }
  template <typename T>
  void write(const std::optional<T> &item) {
    write(item.has_value());
    if (item)
      write(*item);
  }
  template <typename... Ts>
  void write(const std::variant<Ts...> &choice) {
    write(choice.index());
    std::visit([this](const auto &item) { this->write(item); }, choice);
  }
  void write(NativeKernel *const &) { metAddress = true; }
  void write(const ConstantArray &constant) {
    const auto &[slot, contents] = constant;
    std::span<const int64_t> shape = contents.getShape();
    std::span<std::byte> data = contents.getBytes();
    (*this)(slot, contents.getType(), std::vector(shape.begin(), shape.end()),
            std::string(reinterpret_cast<char *>(data.data()), data.size()));
  }
  template <typename T>
  void write(const T &structure) {
    visitFields(structure, *this);
  }
};

/// After a fault it reads only zeros, so that every loop ends.
class Reader {
public:
  explicit Reader(std::string_view bytes) : rest(bytes) {}

  void operator()(auto &...values) { (read(values), ...); }
  bool succeeded() const { return !hasFailed && rest.empty(); }

private:
  /// The program's own limit on nesting, and the structures around its steps.
  static constexpr unsigned maxDepth = 2 * 256 + 16;

  bool require(bool holds) {
    if (!holds) {
      hasFailed = true;
      rest = {};
    }
    return holds;
  }

  uint64_t readNumber() {
    uint64_t value = 0;
    for (unsigned shift = 0; require(!rest.empty() && shift < 64); shift += 7) {
      auto byte = static_cast<uint8_t>(rest.front());
      rest.remove_prefix(1);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80)
        return value;
    }
    return 0;
  }
  /// Each item takes a byte at least.
  size_t readCount() {
    uint64_t count = readNumber();
    return require(count <= rest.size()) ? count : 0;
  }

  template <Number T>
  void read(T &value) {
    uint64_t number = readNumber();
    value = static_cast<T>(number);
    require(static_cast<uint64_t>(value) == number && isKnown(value));
  }
  void read(std::string &text) {
    size_t size = readCount();
    text = rest.substr(0, size);
    rest.remove_prefix(size);
  }
  template <typename T>
  void read(std::vector<T> &items) {
    for (size_t count = readCount(); count != 0 && !hasFailed; --count)
      read(items.emplace_back());
  }
  template <typename T>
  void read(std::optional<T> &item) {
    bool isPresent = false;
    read(isPresent);
    if (isPresent)
      read(item.emplace());
  }
  template <typename... Ts>
  void read(std::variant<Ts...> &choice) {
    uint64_t wanted = readNumber();
    uint64_t position = 0;
    if (require(wanted < sizeof...(Ts)))
      ((position++ == wanted ? read(choice.template emplace<Ts>()) : void()),
       ...);
  }
  void read(NativeKernel *&) { require(false); }
  void read(std::vector<ConstantArray> &constants) {
    for (size_t count = readCount(); count != 0; --count) {
      Slot slot = 0;
      DataType type{};
      std::vector<int64_t> shape;
      std::string data;
      (*this)(slot, type, shape, data);
      Result<size_t> size = getDenseByteSize(type, shape);
      if (!require(size && *size == data.size()))
        return;
      Result<Buffer> contents = Buffer::allocate(type, std::move(shape));
      if (!require(static_cast<bool>(contents)))
        return;
      std::ranges::copy(std::as_bytes(std::span(data)),
                        contents->getBytes().begin());
      constants.push_back({slot, *std::move(contents)});
    }
  }
  template <typename T>
  void read(T &structure) {
    if (require(++depth <= maxDepth))
      visitFields(structure, *this);
    --depth;
  }

  std::string_view rest;
  unsigned depth = 0;
  bool hasFailed = false;
};
} // namespace

Result<std::string> Artefact::encode() const {
  Writer writer;
  writer(*this);
  if (writer.metAddress)
    return describeMalformed(
        "a kernel that is only an address cannot be saved");
  return artefactFile.seal({artefactVersion, writer.bytes});
}

/// Tables are sized by these counts. A register or a slot that is used takes a
/// byte at least, and few are not used.
static bool hasPlausibleCounts(const Plan &plan, size_t fileSize) {
  return std::max(plan.registerCount, plan.slotCount) <= fileSize + (1 << 16);
}

Result<Artefact> Artefact::decode(std::string_view bytes,
                                  std::string_view name) {
  Location place{std::string(name)};
  if (!artefactFile.matches(bytes))
    return Error{ErrorCode::InvalidFile,
                 "this is not a vyre artefact",
                 place,
                 {{"make one with vyre-compile --emit artefact"}}};
  VYRE_TRY(checkFileSize(bytes.size(), maxFileBytes, name));
  VYRE_LET(envelope, artefactFile.unseal(bytes, name));
  auto format = [](SpecVersion version) {
    return std::to_string(version.major) + "." + std::to_string(version.minor);
  };
  if (envelope.version > artefactVersion)
    return Error{ErrorCode::NewerSpec,
                 "this artefact has format " + format(envelope.version) +
                     ", but this runtime reads up to " +
                     format(artefactVersion),
                 place,
                 {{"use a newer runtime, or compile the program again"}}};

  Artefact artefact;
  Reader reader(envelope.body);
  reader(artefact);
  if (!reader.succeeded() || envelope.version != artefactVersion ||
      !std::ranges::all_of(artefact.plans, [&](const Plan &plan) {
        return hasPlausibleCounts(plan, bytes.size());
      }))
    return Error{ErrorCode::InvalidFile, "this artefact is malformed", place};
  for (const Plan &plan : artefact.plans)
    if (Status status = verify(plan); !status)
      return Error{ErrorCode::InvalidFile, status.error().message, place};
  return artefact;
}
