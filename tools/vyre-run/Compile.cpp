#include "tools/vyre-run/Compile.h"

#include "ir/Json.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"
#include "tools/Outputs.h"
#include "tools/timing/Timing.h"

#include <filesystem>
#include <iostream>

using namespace vyre;
using namespace vyre::run;

Result<std::vector<ProfileFile>> run::readProfiles(const Options &options) {
  std::vector<std::string> paths = options.profiles;
  if (options.backend != "auto" && !(paths.empty() && options.measure.empty()))
    return Error{ErrorCode::InvalidArgument,
                 "--profile and --measure need --backend auto"};
  if (std::error_code ignored;
      !isStandardOutput(options.measure) &&
      std::filesystem::is_regular_file(options.measure, ignored))
    paths.push_back(options.measure);
  std::vector<ProfileFile> profiles;
  for (const std::string &path : paths) {
    VYRE_LET(json, readFile(path, maxJsonBytes));
    profiles.push_back({getInputName(path), std::move(json)});
  }
  return profiles;
}

static Status addProfile(const Options &options, const ProfileFile &profile,
                         Placer &placer) {
  Status added = placer.addProfile(profile.json, profile.name);
  if (added)
    return {};
  Error error = added.error();
  if (!options.measure.empty()) {
    error.notes.push_back({"delete it, or measure into another file"});
    return error;
  }
  if (error.code != ErrorCode::InvalidArgument)
    return error;
  // A stale profile can cost only time, so the run goes on without it.
  std::string text = error.str();
  std::cerr << text.replace(text.find("error: [E"), 5, "warning") << '\n';
  return {};
}

static Result<Program> selectByProfile(const Options &options,
                                       const Program &program,
                                       const ProfileFile &profile) {
  VYRE_LET(choices, parseVariantChoices(profile.json, profile.name));
  VYRE_LET(selected, selectVariants(program, choices));
  VYRE_LET(placer,
           Placer::create(selected, options.compile, {}, options.device));
  VYRE_TRY(placer->addProfile(profile.json, profile.name));
  return selected;
}

Result<Program> run::selectAsAsked(const Options &options,
                                   std::span<const ProfileFile> profiles,
                                   const Program &program) {
  if (!options.tailoring.variantsFile.empty() || profiles.empty() ||
      getVariantChoices(program).empty())
    return options.tailoring.select(program);
  // Placing the program reports a profile's faults.
  for (const ProfileFile &profile : profiles)
    if (Result<Program> selected = selectByProfile(options, program, profile))
      return selected;
  return program;
}

Result<Compiled> run::compileAsAsked(const Options &options,
                                     std::span<const ProfileFile> profiles,
                                     const Program &program,
                                     std::span<const Buffer> arguments) {
  bool isAuto = options.backend == "auto";
  if (!isAuto && options.trace.empty())
    return compileFor(options.backend, program, options.compile,
                      options.device);

  std::vector<std::string> backends(isAuto ? 0 : 1, options.backend);
  VYRE_LET(placer,
           Placer::create(program, options.compile, backends, options.device));
  for (const ProfileFile &profile : profiles)
    VYRE_TRY(addProfile(options, profile, *placer));
  if (!options.measure.empty()) {
    VYRE_TRY(placer->measure(arguments));
    VYRE_TRY(writeFileAtomically(options.measure, placer->getProfile()));
  }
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
