// The C interface of <vyre/runtime.h>.

#include <vyre/runtime.h>

#include "backends/runtime/Artefact.h"
#include "backends/runtime/Runtime.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <cstring>
#include <deque>

using namespace vyre;

static_assert(VYRE_BOOL == static_cast<int>(DataType::Bool) &&
              VYRE_F16 == static_cast<int>(DataType::F16) &&
              VYRE_INDEX == static_cast<int>(DataType::Index));

namespace {
/// A signature's C structures. They point into it, so it must stay where it is.
class SignatureView {
public:
  explicit SignatureView(const Signature &signature);
  SignatureView(const SignatureView &) = delete;
  SignatureView &operator=(const SignatureView &) = delete;

  const vyre_signature &get() const { return view; }

private:
  struct Field {
    std::vector<int64_t> shape;
    std::vector<const char *> names;
    vyre_parameter view;
  };

  void add(const char *name, DataType type, uint32_t flags,
           std::span<const Dimension> shape);

  std::deque<Field> fields;
  /// The parameters, and then the results.
  std::vector<const vyre_parameter *> pointers;
  vyre_signature view{};
};
} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are C's.
struct vyre_error {
  ErrorCode code;
  uint32_t checkCode;
  std::string message;
};

struct vyre_artefact {
  Artefact contents;
  std::deque<SignatureView> signatures;
};

struct vyre_module {
  std::shared_ptr<Device> device;
  std::vector<std::unique_ptr<Executable>> entries;
};
// NOLINTEND(readability-identifier-naming)

void SignatureView::add(const char *name, DataType type, uint32_t flags,
                        std::span<const Dimension> shape) {
  Field &field = fields.emplace_back();
  for (const Dimension &dimension : shape) {
    field.shape.push_back(dimension.size.value_or(-1));
    field.names.push_back(dimension.name.empty() ? "" : dimension.name.c_str());
  }
  field.view = {sizeof(vyre_parameter),
                name,
                static_cast<uint32_t>(type),
                flags,
                static_cast<uint32_t>(shape.size()),
                field.shape.data(),
                field.names.data()};
  pointers.push_back(&field.view);
}

SignatureView::SignatureView(const Signature &signature) {
  for (const Parameter &parameter : signature.parameters)
    add(parameter.name.c_str(), parameter.type,
        (parameter.isBuffer ? VYRE_BUFFER : 0) |
            (parameter.access != BufferAccess::Write ? VYRE_READ : 0) |
            (parameter.isWritten() ? VYRE_WRITTEN : 0) |
            (parameter.strided ? VYRE_STRIDED : 0),
        parameter.shape);
  for (const ResultType &result : signature.results)
    add("", result.type, result.isBuffer ? VYRE_BUFFER : 0,
        std::vector<Dimension>(std::min(result.rank, maxRank)));
  size_t count = signature.parameters.size();
  view = {sizeof view,     signature.name.c_str(),   count,
          pointers.data(), signature.results.size(), pointers.data() + count};
}

static vyre_error outOfMemory{ErrorCode::OutOfMemory, 0,
                              "error: [E0403 OutOfMemory] the host is full"};

/// Runs `body`, so that no exception reaches C.
template <typename Body>
static vyre_error *guard(Body body) {
  try {
    Status status = body();
    if (status)
      return nullptr;
    const Error &error = status.error();
    return new vyre_error{error.code, error.checkCode, error.str()};
  } catch (const std::bad_alloc &) {
    return &outOfMemory;
  } catch (const std::length_error &) {
    return &outOfMemory;
  }
}

static Status require(bool holds, const char *message) {
  return holds ? Status() : Error{ErrorCode::InvalidArgument, message};
}

/// Element `position` of the caller's array of structures, which are larger
/// than this library's if the caller has a newer header.
template <typename T>
static Result<T *> findStructure(T *array, size_t position) {
  VYRE_TRY(require(array && array->size >= sizeof(T),
                   "a structure is null, or its size is not set"));
  auto *found = reinterpret_cast<T *>(reinterpret_cast<uintptr_t>(array) +
                                      position * array->size);
  VYRE_TRY(require(found->size == array->size,
                   "the structures of an array differ in their size"));
  std::span added(reinterpret_cast<const uint8_t *>(found + 1),
                  found->size - sizeof(T));
  VYRE_TRY(require(std::ranges::count(added, 0) == std::ssize(added),
                   "a structure sets a field that is newer than this runtime"));
  return found;
}

static Status load(std::string_view bytes, std::string_view name,
                   vyre_artefact *&result) {
  VYRE_LET(contents, Artefact::decode(bytes, name));
  auto artefact = std::make_unique<vyre_artefact>();
  artefact->contents = std::move(contents);
  for (const plan::Plan &plan : artefact->contents.plans)
    if (std::ranges::none_of(artefact->signatures, [&](const auto &known) {
          return known.get().name == plan.signature.name;
        }))
      artefact->signatures.emplace_back(plan.signature);
  result = artefact.release();
  return {};
}

static Result<std::shared_ptr<Device>> openDevice(const std::string &backend,
                                                  const vyre_options &options) {
  if (backend == "spirv")
    return openVulkanDevice(options.ordinal);
  if (backend == "nvvm")
    return openCudaDevice(options.ordinal);
  if (backend != "cpu")
    return Error{ErrorCode::InvalidArgument,
                 "there is no backend '" + backend + "'",
                 {},
                 {{"choose from: cpu, spirv, nvvm"}}};
  if (options.ordinal != 0)
    return Error{ErrorCode::NoDevice, "backend 'cpu' has only device 0"};
  return openCpuDevice(options.threads);
}

/// The first of an entry's alternatives that the device can run.
static Result<std::unique_ptr<Executable>>
loadEntry(const Artefact &artefact, const std::string &entry,
          const std::string &backend, const std::shared_ptr<Device> &device) {
  Result<std::unique_ptr<Executable>> loaded =
      Error{ErrorCode::UnsupportedByBackend,
            "the artefact has no code of '" + entry + "' for backend '" +
                backend + "'",
            {},
            {{"name it in vyre-compile's --backend"}}};
  for (const plan::Plan &plan : artefact.plans)
    if (plan.signature.name == entry && plan.backend == backend && !loaded &&
        loaded.error().code == ErrorCode::UnsupportedByBackend)
      loaded = loadPlan(plan, device);
  return loaded;
}

static Result<const Executable *> findEntry(const vyre_module &module,
                                            const char *name) {
  for (const std::unique_ptr<Executable> &entry : module.entries)
    if (name ? entry->getSignature().name == name : module.entries.size() == 1)
      return entry.get();
  std::string names;
  for (const std::unique_ptr<Executable> &entry : module.entries)
    names += (names.empty() ? "" : ", ") + entry->getSignature().name;
  return Error{ErrorCode::InvalidArgument,
               name ? "the artefact has no entry '" + std::string(name) + "'"
                    : "the artefact has several entries; name one",
               {},
               {{"choose from: " + names}}};
}

static Result<Buffer> toBuffer(const vyre_array &array,
                               const std::shared_ptr<Device> &device) {
  VYRE_TRY(require(array.type <= UINT8_MAX && array.rank <= maxRank &&
                       (array.shape || array.rank == 0),
                   "an array has an invalid type, rank or shape"));
  auto type = static_cast<DataType>(array.type);
  std::vector<int64_t> shape(array.shape, array.shape + array.rank);
  std::vector<int64_t> strides(
      array.strides, array.strides + (array.strides ? array.rank : 0));
  if (array.on_device)
    return wrapOn(device, type, std::move(shape), array.data,
                  std::move(strides), nullptr);
  return Buffer::wrap(type, std::move(shape), array.data, std::move(strides));
}

static Status run(const Executable &entry,
                  const std::shared_ptr<Device> &device,
                  const vyre_array *arguments, size_t argumentCount,
                  vyre_array *results, size_t resultCount) {
  const Signature &signature = entry.getSignature();
  if (resultCount != signature.results.size())
    return Error{ErrorCode::InvalidArgument,
                 "'" + signature.name + "' has " +
                     std::to_string(signature.results.size()) +
                     " results, but there is room for " +
                     std::to_string(resultCount),
                 signature.location};
  for (size_t i = 0; i < resultCount; ++i)
    VYRE_TRY(findStructure(results, i));
  std::vector<Buffer> buffers;
  buffers.reserve(signature.parameters.size());
  for (size_t i = 0; i < argumentCount; ++i) {
    VYRE_LET(array, findStructure(arguments, i));
    VYRE_LET(buffer, toBuffer(*array, device));
    buffers.push_back(std::move(buffer));
  }

  VYRE_LET(values, entry.run(buffers));
  // All that can fail comes before the first result is handed over.
  std::vector<std::unique_ptr<Buffer>> owners;
  owners.reserve(values.size());
  for (Buffer &value : values)
    owners.push_back(std::make_unique<Buffer>(std::move(value)));
  for (size_t i = 0; i < resultCount; ++i) {
    Buffer *owner = owners[i].release();
    **findStructure(results, i) = {results->size,
                                   static_cast<uint32_t>(owner->getType()),
                                   owner->getRank(),
                                   owner->getShape().data(),
                                   nullptr,
                                   owner->getBytes().data(),
                                   0,
                                   owner};
  }
  return {};
}

// NOLINTBEGIN(readability-identifier-naming): the names are C's.
uint32_t vyre_runtime_version() { return VYRE_RUNTIME_VERSION; }

uint32_t vyre_error_code(const vyre_error *error) {
  return error ? static_cast<uint32_t>(error->code) : 0;
}

uint32_t vyre_error_check_code(const vyre_error *error) {
  return error ? error->checkCode : 0;
}

const char *vyre_error_message(const vyre_error *error) {
  return error ? error->message.c_str() : "";
}

void vyre_error_free(vyre_error *error) {
  if (error != &outOfMemory)
    delete error;
}

vyre_error *vyre_artefact_load_file(const char *path,
                                    vyre_artefact **artefact) {
  return guard([&]() -> Status {
    VYRE_TRY(require(path && artefact, "the path or the output is null"));
    *artefact = nullptr;
    VYRE_LET(bytes, readFile(path));
    return load(bytes, path, *artefact);
  });
}

vyre_error *vyre_artefact_load_memory(const void *bytes, size_t size,
                                      vyre_artefact **artefact) {
  return guard([&]() -> Status {
    VYRE_TRY(require(bytes && artefact, "the bytes or the output is null"));
    *artefact = nullptr;
    return load({static_cast<const char *>(bytes), size}, "<memory>",
                *artefact);
  });
}

const vyre_signature *vyre_artefact_signature(const vyre_artefact *artefact,
                                              size_t position) {
  return artefact && position < artefact->signatures.size()
             ? &artefact->signatures[position].get()
             : nullptr;
}

void vyre_artefact_free(vyre_artefact *artefact) { delete artefact; }

vyre_error *vyre_module_open(const vyre_artefact *artefact,
                             const vyre_options *options,
                             vyre_module **module) {
  return guard([&]() -> Status {
    VYRE_TRY(require(artefact && module, "the artefact or the output is null"));
    *module = nullptr;
    const vyre_options defaults{sizeof defaults, nullptr, 0, 0};
    VYRE_LET(chosen, findStructure(options ? options : &defaults, 0));
    std::string backend = chosen->backend ? chosen->backend : "cpu";
    VYRE_LET(device, openDevice(backend, *chosen));
    auto opened = std::make_unique<vyre_module>(vyre_module{device, {}});
    for (const SignatureView &signature : artefact->signatures) {
      VYRE_LET(entry, loadEntry(artefact->contents, signature.get().name,
                                backend, device));
      opened->entries.push_back(std::move(entry));
    }
    *module = opened.release();
    return {};
  });
}

void vyre_module_free(vyre_module *module) { delete module; }

vyre_error *vyre_module_run(const vyre_module *module, const char *entry,
                            const vyre_array *arguments, size_t argument_count,
                            vyre_array *results, size_t result_count) {
  return guard([&]() -> Status {
    VYRE_TRY(require(module, "the module is null"));
    VYRE_LET(executable, findEntry(*module, entry));
    return run(*executable, module->device, arguments, argument_count, results,
               result_count);
  });
}

void vyre_array_free(vyre_array *result) {
  if (!result)
    return;
  delete static_cast<Buffer *>(result->owner);
  *result = {result->size, 0, 0, nullptr, nullptr, nullptr, 0, nullptr};
}
// NOLINTEND(readability-identifier-naming)
