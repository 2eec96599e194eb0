#include "conform/reference/Reference.h"

#include "conform/reference/Machine.h"
#include "ir/Module.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::reference;

namespace {
struct Decoded {
  Entry entry;
  /// Declared second, since it must go before the entry's context does.
  Code code;
  uint64_t stepLimit;
};

class ReferenceInvocation : public Invocation {
public:
  ReferenceInvocation(std::shared_ptr<const Decoded> program,
                      std::span<const Buffer> arguments)
      : program(std::move(program)),
        arguments(arguments.begin(), arguments.end()) {}

  Status run() override {
    DefaultFloatMode mode;
    Machine machine(program->code, program->stepLimit);
    results = machine.run(arguments);
    remarks = machine.takeRemarks();
    VYRE_TRY(results);
    return {};
  }
  Result<std::vector<Buffer>> collect() override {
    VYRE_LET(copies, results);
    for (Buffer &result : copies) {
      VYRE_LET(copy, result.clone());
      result = std::move(copy);
    }
    return copies;
  }
  std::vector<Note> getRemarks() const override { return remarks; }

private:
  std::shared_ptr<const Decoded> program;
  std::vector<Buffer> arguments;
  Result<std::vector<Buffer>> results =
      Error{ErrorCode::InvalidArgument, "there is no run to collect from"};
  std::vector<Note> remarks;
};

class ReferenceExecutable : public Executable {
public:
  explicit ReferenceExecutable(std::shared_ptr<const Decoded> program)
      : program(std::move(program)) {}

  const Signature &getSignature() const override {
    return program->entry.signature;
  }
  Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const override {
    VYRE_TRY(getSignature().check(arguments));
    return std::make_unique<ReferenceInvocation>(program, arguments);
  }
  std::string explain() const override {
    return "the reference interprets '" + getSignature().name +
           "' op by op, on one thread\n";
  }

private:
  std::shared_ptr<const Decoded> program;
};

class ReferenceBackend : public Backend {
public:
  explicit ReferenceBackend(uint64_t stepLimit) : stepLimit(stepLimit) {}

  std::string getName() const override { return "reference"; }
  std::string getDeviceName() const override { return "interpreter"; }
  std::string getDriverVersion() const override {
    return llvm::formatv("spec {0}.{1}", currentSpec.major, currentSpec.minor);
  }
  bool supports(const OpQuery &query) const override {
    const OpInfo *info = lookupOp(llvm::StringRef(query.op));
    return info && (info->types.empty() || info->supports(query.type));
  }
  Result<std::unique_ptr<Executable>>
  compile(const Program &program,
          const CompileOptions &options) const override {
    VYRE_LET(entry, prepareEntry(program, options.entry));
    VYRE_LET(code, decode(entry.function));
    return std::make_unique<ReferenceExecutable>(std::make_shared<Decoded>(
        Decoded{std::move(entry), std::move(code), stepLimit}));
  }

private:
  uint64_t stepLimit;
};
} // namespace

static Result<std::unique_ptr<Backend>>
openReference(const DeviceOptions &options) {
  if (options.ordinal != 0)
    return Error{ErrorCode::NoDevice, "backend 'reference' has no device " +
                                          std::to_string(options.ordinal)};
  return std::make_unique<ReferenceBackend>(options.stepLimit);
}

void vyre::registerReferenceBackend() {
  // The one failure is that the name is already there.
  std::ignore = registerBackend("reference", openReference);
}

Result<std::vector<Buffer>> vyre::interpret(FuncOp function,
                                            std::span<const Buffer> arguments,
                                            uint64_t stepLimit) {
  VYRE_TRY(getSignature(function).check(arguments));
  VYRE_LET(code, decode(function));
  DefaultFloatMode mode;
  return Machine(code, stepLimit).run(arguments);
}
