#include "tools/vyre-run/Compile.h"

#include "ir/Json.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"
#include "tools/timing/Timing.h"

#include <filesystem>
#include <iostream>

using namespace vyre;
using namespace vyre::run;

static Status readProfiles(const Options &options, Placer &placer) {
  for (const std::string &path : options.profiles) {
    VYRE_LET(json, readFile(path, maxJsonBytes));
    Status added = placer.addProfile(json, path);
    if (added)
      continue;
    if (added.error().code != ErrorCode::InvalidArgument)
      return added;
    // A stale profile can cost only time, so the run goes on without it.
    std::string text = added.error().str();
    std::cerr << text.replace(text.find("error: [E"), 5, "warning") << '\n';
  }
  return {};
}

static Status addToProfile(const std::string &path, Placer &placer,
                           std::span<const Buffer> arguments) {
  if (std::error_code ignored;
      std::filesystem::is_regular_file(path, ignored)) {
    VYRE_LET(json, readFile(path, maxJsonBytes));
    if (Status added = placer.addProfile(json, path); !added) {
      Error error = added.error();
      error.notes.push_back({"delete it, or measure into another file"});
      return error;
    }
  }
  VYRE_TRY(placer.measure(arguments));
  return writeFileAtomically(path, placer.getProfile());
}

static Result<Program> selectByProfile(const Options &options,
                                       const Program &program,
                                       const std::string &path) {
  VYRE_LET(json, readFile(path, maxJsonBytes));
  VYRE_LET(choices, parseVariantChoices(json, path));
  VYRE_LET(selected, selectVariants(program, choices));
  VYRE_LET(placer,
           Placer::create(selected, options.compile, {}, options.device));
  VYRE_TRY(placer->addProfile(json, path));
  return selected;
}

Result<Program> run::selectAsAsked(const Options &options,
                                   const Program &program) {
  if (!options.tailoring.variantsFile.empty() || options.backend != "auto" ||
      getVariantChoices(program).empty())
    return options.tailoring.select(program);
  std::vector<std::string> paths = options.profiles;
  paths.push_back(options.measure);
  // A profile is read again to place the program, which reports its faults.
  for (const std::string &path : paths)
    if (std::error_code ignored;
        std::filesystem::is_regular_file(path, ignored))
      if (Result<Program> selected = selectByProfile(options, program, path))
        return selected;
  return program;
}

Result<Compiled> run::compileAsAsked(const Options &options,
                                     const Program &program,
                                     std::span<const Buffer> arguments) {
  bool isAuto = options.backend == "auto";
  if (!isAuto && !(options.profiles.empty() && options.measure.empty()))
    return Error{ErrorCode::InvalidArgument,
                 "--profile and --measure need --backend auto"};
  if (!isAuto && options.trace.empty())
    return compileFor(options.backend, program, options.compile,
                      options.device);

  std::vector<std::string> backends(isAuto ? 0 : 1, options.backend);
  VYRE_LET(placer,
           Placer::create(program, options.compile, backends, options.device));
  VYRE_TRY(readProfiles(options, *placer));
  if (!options.measure.empty())
    VYRE_TRY(addToProfile(options.measure, *placer, arguments));
  Stopwatch stopwatch;
  VYRE_LET(placed,
           placer->place(
               {.taps = options.trace.empty() ? Taps::Off : options.taps}));
  Compiled compiled{{}, {}, nullptr, stopwatch.getMilliseconds(), placed.get()};
  for (const Backend *backend : placed->getBackends()) {
    std::string separator = compiled.backend.empty() ? "" : " + ";
    compiled.backend += separator + backend->getName();
    compiled.device += separator + backend->getDeviceName();
  }
  compiled.executable = std::move(placed);
  return compiled;
}

Result<Compiled> run::compileFor(const std::string &backend,
                                 const Program &program,
                                 const CompileOptions &options,
                                 const DeviceOptions &device) {
  VYRE_LET(opened, openBackend(backend, device));
  Stopwatch stopwatch;
  VYRE_LET(executable, opened->compile(program, options));
  double milliseconds = stopwatch.getMilliseconds();
  return Compiled{opened->getName(), opened->getDeviceName(),
                  std::move(executable), milliseconds};
}
