#include "tests/accuracy/measure/Kernel.h"

#include "conform/reference/Reference.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::accuracy;

static std::string writeProgram(const Function &function, DataType type) {
  return "!T = " + std::string(getName(type)) + " !U = ui" +
         std::to_string(getBitWidth(type)) + R"(
    vyre.func @read(%all: u64[?], %i: index) -> !T {
      %word = load %all[%i] : u64
      %bits = cast %word : u64 to !U
      %value = bitcast %bits : !U to !T
      return %value : !T
    }
    vyre.func @main(%first: u64[%n], %second: u64[%n], %out: write u64[%n]) {
      map (%i) in (%n) {
        %a = call @read(%first, %i) : (u64[?], index) -> !T
        %b = call @read(%second, %i) : (u64[?], index) -> !T
        %value = )" +
         std::string(function.name) + (function.isBinary ? " %a, %b" : " %a") +
         R"( : !T
        %bits = bitcast %value : !T to !U
        %word = cast %bits : !U to u64
        store %word, %out[%i] : u64
      }
    })";
}

Result<Kernel> Kernel::compile(std::string_view backendName,
                               const Function &function, DataType type) {
  registerReferenceBackend();
  VYRE_LET(backend, openBackend(backendName, {.threads = 1}));
  VYRE_LET(program,
           Program::parse(writeProgram(function, type), function.name));
  VYRE_LET(executable, backend->compile(program, {}));
  return Kernel(std::move(executable));
}

Status Kernel::run(Arguments &arguments, std::vector<uint64_t> &results) const {
  results.resize(arguments.size());
  std::vector<Buffer> buffers;
  for (auto *words : {&arguments.first, &arguments.second, &results}) {
    VYRE_LET(buffer,
             Buffer::wrap(DataType::U64, {std::ssize(*words)}, words->data()));
    buffers.push_back(buffer);
  }
  VYRE_TRY(executable->run(buffers));
  return {};
}
