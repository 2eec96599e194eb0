#include "tools/vyre-run/Compile.h"

#include "ir/core/Try.h"
#include "tools/timing/Timing.h"

using namespace vyre;
using namespace vyre::run;

static Result<Compiled> compileForAny(const Program &program,
                                      const CompileOptions &options,
                                      const DeviceOptions &device) {
  Error refusal{ErrorCode::NoDevice, "no backend here can run the program"};
  for (std::string name : {"cpu", "nvvm", "spirv"}) {
    Result<Compiled> compiled = compileFor(name, program, options, device);
    if (compiled)
      return compiled;
    const Error &error = compiled.error();
    if (error.code == ErrorCode::UnsupportedByBackend)
      refusal.code = error.code;
    else if (error.code != ErrorCode::NoDevice)
      return error;
    refusal.notes.push_back({name + ": " + error.message, error.location});
  }
  return refusal;
}

Result<Compiled> run::compileFor(const std::string &backend,
                                 const Program &program,
                                 const CompileOptions &options,
                                 const DeviceOptions &device) {
  if (backend == "auto")
    return compileForAny(program, options, device);
  VYRE_LET(opened, openBackend(backend, device));
  Stopwatch stopwatch;
  VYRE_LET(executable, opened->compile(program, options));
  double milliseconds = stopwatch.getMilliseconds();
  return Compiled{opened->getName(), opened->getDeviceName(),
                  std::move(executable), milliseconds};
}
