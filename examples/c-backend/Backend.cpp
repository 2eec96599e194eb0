// A backend from outside vyre. It writes a program as C, has the system's
// compiler build that, and runs it on one thread.

#include "Compiler.h"
#include "Emitter.h"

#include <vyre/Plugin.h>

#include <cfenv>

using namespace c_backend;
using namespace vyre;

namespace {
struct Compiled {
  dyn::Function function;
  Translation translation;
  std::shared_ptr<void> entry;
};

/// The buffers of one run. A handle is 1 more than a position.
struct Heap {
  std::vector<Result<Buffer>> buffers;
  std::optional<Error> failure;

  static int allocate(void *context, uint64_t *handle, uint64_t *address,
                      int type, int rank, const int64_t *sizes) {
    Heap &heap = *static_cast<Heap *>(context);
    Result<Buffer> buffer =
        Buffer::allocate(static_cast<DataType>(type), {sizes, sizes + rank});
    if (!buffer) {
      heap.failure = Error{ErrorCode::OutOfMemory, buffer.error().message};
      return 0;
    }
    *address = reinterpret_cast<uintptr_t>(buffer->getBytes().data());
    if (*handle == 0) {
      heap.buffers.push_back(std::move(buffer));
      *handle = heap.buffers.size();
    } else {
      heap.buffers[*handle - 1] = std::move(buffer);
    }
    return 1;
  }
};

/// `struct host` of the prelude.
struct Host {
  void *context;
  decltype(&Heap::allocate) allocate;
};
using Entry = int(const Host *, const uint64_t *, uint64_t *);

class CInvocation : public Invocation {
public:
  CInvocation(std::shared_ptr<const Compiled> compiled,
              std::span<const Buffer> arguments)
      : compiled(std::move(compiled)),
        arguments(arguments.begin(), arguments.end()) {}

  Status run() override {
    results = call();
    return results ? Status() : results.error();
  }
  Result<std::vector<Buffer>> collect() override { return results; }

private:
  Result<std::vector<Buffer>> call() const;

  std::shared_ptr<const Compiled> compiled;
  std::vector<Buffer> arguments;
  Result<std::vector<Buffer>> results =
      Error{ErrorCode::InvalidArgument, "there is no run to collect from"};
};

class CExecutable : public Executable {
public:
  explicit CExecutable(std::shared_ptr<const Compiled> compiled)
      : compiled(std::move(compiled)) {}

  const Signature &getSignature() const override {
    return compiled->function.signature;
  }
  Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const override {
    if (Status status = getSignature().check(arguments); !status)
      return status.error();
    for (const Buffer &argument : arguments)
      if (argument.getDeviceMemory())
        return Error{ErrorCode::InvalidArgument,
                     "backend 'c' takes buffers in host memory alone"};
    return std::make_unique<CInvocation>(compiled, arguments);
  }
  std::string explain() const override { return compiled->translation.code; }

private:
  std::shared_ptr<const Compiled> compiled;
};

class CBackend : public Backend {
public:
  std::string getName() const override { return "c"; }
  std::string getDeviceName() const override { return "host"; }
  std::string getDriverVersion() const override { return getCompiler(); }

  /// An op that a later release adds is refused, unless it is a composition.
  bool supports(const OpQuery &query) const override {
    const dyn::OpRecord *record = dyn::findOpRecord(query.op);
    return record && record->category == Category::A &&
           (record->isComposition || record->since <= SpecVersion{1, 0});
  }

  Result<std::unique_ptr<Executable>>
  compile(const Program &program, const CompileOptions &options) const override;
};
} // namespace

Result<std::vector<Buffer>> CInvocation::call() const {
  std::vector<uint64_t> in;
  for (const Buffer &argument : arguments) {
    in.push_back(reinterpret_cast<uintptr_t>(argument.getBytes().data()));
    for (unsigned axis = 0; axis < argument.getRank(); ++axis) {
      in.push_back(argument.getShape()[axis]);
      in.push_back(argument.getStrides()[axis]);
    }
  }
  const std::vector<ResultType> &types = compiled->function.signature.results;
  std::vector<uint64_t> out(types.size());
  Heap heap;
  Host host{&heap, Heap::allocate};

  // The caller may round another way or flush subnormals, and must go on so.
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  int site = reinterpret_cast<Entry *>(compiled->entry.get())(&host, in.data(),
                                                              out.data());
  std::fesetenv(&callers);

  if (site != 0) {
    const dyn::Node &node = *compiled->translation.sites[site - 1];
    if (heap.failure)
      return Error{heap.failure->code, heap.failure->message, node.location};
    return makeCheckError(node);
  }
  std::vector<Buffer> values;
  values.reserve(types.size());
  for (size_t i = 0; i < types.size(); ++i)
    values.push_back(types[i].isBuffer ? *heap.buffers[out[i] - 1]
                                       : Buffer::scalar(types[i].type, out[i]));
  return values;
}

Result<std::unique_ptr<Executable>>
CBackend::compile(const Program &program, const CompileOptions &options) const {
  Result<dyn::Function> function = dyn::expand(program, options.entry);
  if (!function)
    return function.error();
  std::optional<Error> refusal;
  dyn::walk(function->body, [&](const dyn::Node &node) {
    const dyn::OpRecord &record = *dyn::findOpRecord(node.opcode);
    if (!refusal && !supports({record.name, DataType::NonExhaustive}))
      refusal =
          Error{ErrorCode::UnsupportedByBackend,
                "backend 'c' lacks 'vyre." + std::string(record.name) + "'",
                node.location};
  });
  if (refusal)
    return *refusal;

  auto compiled = std::make_shared<Compiled>();
  compiled->function = *std::move(function);
  compiled->translation = translate(compiled->function);
  Result<std::shared_ptr<void>> entry =
      compileAndLoad(compiled->translation.code);
  if (!entry)
    return entry.error();
  compiled->entry = *entry;
  return std::make_unique<CExecutable>(std::move(compiled));
}

static Result<std::unique_ptr<Backend>> open(const DeviceOptions &options) {
  if (options.ordinal != 0)
    return Error{ErrorCode::NoDevice, "backend 'c' has only device 0"};
  return std::make_unique<CBackend>();
}

void vyreListBackends(std::vector<PluginBackend> &backends) {
  backends.push_back({"c", open});
}
