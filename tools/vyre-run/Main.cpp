// vyre-run: runs a program on one backend.

#include "tools/CommandLine.h"
#include "tools/vyre-run/Run.h"

using namespace vyre;
using namespace vyre::run;

static void addTimeout(CLI::App &app, std::optional<double> &timeout) {
  auto parse = [&timeout](const std::string &text) {
    double seconds = 0;
    if (llvm::StringRef(text).getAsDouble(seconds) ||
        !(seconds > 0 && seconds <= 1e9))
      throw CLI::ValidationError(
          "--timeout takes seconds, above 0 and up to 1e9, not '" + text + "'");
    timeout = seconds;
  };
  app.add_option_function<std::string>("--timeout", parse,
                                       "Stop if all is not done by then")
      ->type_name("SECONDS");
}

static void addPlacement(CLI::App &app, Options &options) {
  CLI::Option *profile =
      addPath(app, "--profile", options.profiles,
              "With auto: place the stages by these measurements", "FILE.json");
  addPath(app, "--measure", options.measure,
          "With auto: add these arguments to a profile, and place by it",
          "FILE.json")
      // It would reach the devices before the reference had seen the program.
      ->excludes("--check")
      ->excludes(profile);
  CLI::Option *trace = addPath(app, "--trace", options.trace,
                               "Write what the taps record", "FILE.json");
  auto parse = [&options](const std::string &tier) {
    static const std::map<std::string, Taps> tiers{{"counts", Taps::Counts},
                                                   {"times", Taps::Times},
                                                   {"shapes", Taps::Shapes}};
    if (!tiers.contains(tier))
      throw CLI::ValidationError("--taps takes counts, times or shapes, not '" +
                                 tier + "'");
    options.taps = tiers.at(tier);
  };
  app.add_option_function<std::string>("--taps", parse,
                                       "counts, times (the default) or shapes")
      ->needs(trace)
      ->type_name("TIER");
}

static void declareOptions(CLI::App &app, Options &options) {
  addProgram(app, options.program);
  app.add_option("--entry", options.compile.entry, "The function to run")
      ->type_name("NAME");
  app.add_option("--backend", options.backend,
                 llvm::join(getBackendNames(), ", ") +
                     " or auto; cpu by default")
      ->type_name("NAME");
  addPermissions(app, options.permissions);
  app.add_option("--arg", options.arguments,
                 "One for each parameter, in order or by name: FILE.npy, a "
                 "number, zeros:64x32 or random:64x32")
      ->type_name("[NAME=]VALUE");
  app.add_option("--save", options.saves,
                 "Write a parameter or result, by name or position, after the "
                 "run")
      ->type_name("PARAM=FILE.npy");
  app.add_flag("--check", options.check,
               "Also run the reference, and name the first difference");
  addCount(app, "--repeat", options.repeat, "Time N more runs, after warm-up",
           1, 10'000'000);
  app.add_flag("--explain", options.explain,
               "Print what was lifted and refused, and the steps of a run");
  app.add_flag("--require-lifted", options.requireLifted,
               "Fail if any loop stays serial");
  addPath(app, "--report", options.report, "Write what happened as JSON",
          "FILE.json");
  addProgramOptions(app, options.tailoring);
  addPlacement(app, options);
  addDeviceOptions(app, options.plugins, options.device);
  addThreads(app, options.device);
  addCount(app, "--seed", options.seed, "The seed of random: arguments");
  addCount(app, "--step-limit", options.device.stepLimit,
           "The most steps that the reference may take", 1);
  addTimeout(app, options.timeoutSeconds);
}

int main(int argc, char **argv) {
  CLI::App app("Runs a vyre program once on one backend.", "vyre-run");
  Options options;
  declareOptions(app, options);
  return runTool(app, argc, argv, [&] { return runCommand(options); });
}
