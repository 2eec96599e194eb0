// Two backends, whose every program does nothing but fail its first `check`.
// "least" defines only what a backend must, and "most" overrides all it may.

#include <vyre/Plugin.h>

#include <algorithm>

using namespace vyre;
using Buffers = std::vector<Buffer>;

namespace {

struct LeastInvocation : Invocation {
  Status run() override { return outcome; }
  Result<Buffers> collect() override { return Buffers(); }
  Status outcome;
};

struct MostInvocation : LeastInvocation {
  uint64_t getDispatchCount() const override { return 5; }
  std::vector<Note> getRemarks() const override { return {{"remark"}}; }
};

template <typename Bound>
struct LeastExecutable : Executable {
  const Signature &getSignature() const override { return function.signature; }
  Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const override {
    if (Status status = function.signature.check(arguments, true); !status)
      return status.error();
    auto invocation = std::make_unique<Bound>();
    dyn::walk(function.body, [&](const dyn::Node &node) {
      if (node.opcode == Opcode::Check && invocation->outcome)
        invocation->outcome = makeCheckError(node);
    });
    return invocation;
  }
  std::string explain() const override { return "nothing"; }
  dyn::Function function;
};

struct MostExecutable : LeastExecutable<MostInvocation> {
  Result<Buffers> run(std::span<const Buffer>) const override {
    return Buffers{1};
  }
  Result<Buffers> enqueue(std::span<const Buffer>) const override {
    return Buffers{2};
  }
};

struct LeastMemory : DeviceMemory {
  size_t getSize() const override { return bytes.size(); }
  Status read(size_t offset, std::span<std::byte> to) const override {
    std::copy_n(bytes.data() + offset, to.size(), to.data());
    return {};
  }
  Status write(size_t offset, std::span<const std::byte> from) const override {
    std::copy_n(from.data(), from.size(), bytes.data() + offset);
    return {};
  }
  mutable std::vector<std::byte> bytes = std::vector<std::byte>(64);
};

struct MostMemory : LeastMemory {
  uint64_t getAddress() const override { return 4096; }
};

template <typename Compiled>
struct LeastBackend : Backend {
  std::string getName() const override { return "released"; }
  std::string getDeviceName() const override { return "device"; }
  std::string getDriverVersion() const override { return "driver"; }
  bool supports(const OpQuery &query) const override {
    return query.width == 0;
  }
  Result<std::unique_ptr<Executable>>
  compile(const Program &program,
          const CompileOptions &options) const override {
    auto executable = std::make_unique<Compiled>();
    executable->function = *dyn::expand(program, options.entry);
    return executable;
  }
};

struct MostBackend : LeastBackend<MostExecutable> {
  Result<Buffer> allocate(DataType type,
                          std::vector<int64_t> shape) const override {
    return Buffer::onDevice(type, shape, std::make_shared<MostMemory>());
  }
  Result<Buffer> wrap(DataType type, std::vector<int64_t> shape, void *,
                      std::vector<int64_t> strides,
                      std::shared_ptr<void>) const override {
    return Buffer::onDevice(type, shape, std::make_shared<LeastMemory>(),
                            strides);
  }
  Status wait() const override { return Error{ErrorCode::DeviceFault, "lost"}; }
};

template <typename Opened>
Result<std::unique_ptr<Backend>> open(const DeviceOptions &) {
  return std::make_unique<Opened>();
}

} // namespace

void vyreListBackends(std::vector<PluginBackend> &backends) {
  backends.push_back(
      {"released-least", open<LeastBackend<LeastExecutable<LeastInvocation>>>});
  backends.push_back({.name = "released-most", .factory = open<MostBackend>});
}
