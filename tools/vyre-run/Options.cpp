#include "tools/vyre-run/Options.h"

#include "dialects/Permissions.h"

#include "llvm/ADT/StringExtras.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

using namespace vyre;
using namespace vyre::run;

/// CLI11's own conversion takes octal, and wraps a negative number.
template <typename T>
static void addCount(CLI::App &app, const std::string &name, T &count,
                     const std::string &description, T least = 0,
                     T most = std::numeric_limits<T>::max()) {
  auto parse = [&count, name, least, most](const std::string &text) {
    if (llvm::StringRef(text).getAsInteger(10, count) || count < least ||
        count > most)
      throw CLI::ValidationError(name + " takes an integer from " +
                                 std::to_string(least) + " to " +
                                 std::to_string(most) + ", not '" + text + "'");
  };
  app.add_option_function<std::string>(name, parse, description)
      ->type_name("N");
}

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

static void addPermissions(CLI::App &app, std::vector<Permission> &granted) {
  std::string choices =
      llvm::join(llvm::map_range(getPermissions(),
                                 [](Permission each) { return getName(each); }),
                 ", ");
  auto parse = [&granted, choices](const std::vector<std::string> &names) {
    for (const std::string &name : names) {
      std::optional<Permission> permission = parsePermission(name);
      if (!permission)
        throw CLI::ValidationError("there is no permission '" + name +
                                   "'; choose from: " + choices);
      granted.push_back(*permission);
    }
  };
  app.add_option_function<std::vector<std::string>>("--allow", parse,
                                                    "Any of " + choices)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
}

static void addPlacement(CLI::App &app, Options &options) {
  auto named = [](const std::string &path) {
    return path.empty() ? "needs a file name" : "";
  };
  CLI::Option *profile =
      app.add_option("--profile", options.profiles,
                     "With auto: place the stages by these measurements")
          ->allow_extra_args(false)
          ->type_name("FILE.json");
  app.add_option("--measure", options.measure,
                 "With auto: add these arguments to a profile, and place by it")
      ->check(named)
      // It would reach the devices before the reference had seen the program.
      ->excludes("--check")
      ->excludes(profile)
      ->type_name("FILE.json");
  CLI::Option *trace =
      app.add_option("--trace", options.trace, "Write what the taps record")
          ->check(named)
          ->type_name("FILE.json");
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

Result<Options> run::parseOptions(int argc, char **argv) {
  Options options;
  CLI::App app("Runs a vyre program once on one backend.", "vyre-run");
  app.add_option("PROGRAM", options.program,
                 "vyre text, upstream MLIR or .vyb; - is standard input")
      ->required();
  app.add_option("--entry", options.compile.entry, "The function to run")
      ->type_name("NAME");
  app.add_option("--backend", options.backend,
                 llvm::join(getBackendNames(), ", ") +
                     " or auto; cpu by default")
      ->type_name("NAME");
  app.add_option("--plugin", options.plugins,
                 "Load the backends of a shared library")
      ->allow_extra_args(false)
      ->type_name("LIB");
  addPermissions(app, options.permissions);
  options.tailoring.declare(app);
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
           1U, 10'000'000U);
  app.add_flag("--explain", options.explain,
               "Print what was lifted and refused, and the steps of a run");
  app.add_flag("--require-lifted", options.requireLifted,
               "Fail if any loop stays serial");
  app.add_option_function<std::string>(
         "--report", [&](const std::string &path) { options.report = path; },
         "Write what happened as JSON")
      ->type_name("FILE.json");
  addPlacement(app, options);
  addCount(app, "--threads", options.device.threads,
           "The most host threads; one per processor by default", 0U, 4096U);
  addCount(app, "--device", options.device.ordinal,
           "Which of the backend's devices to use");
  addCount(app, "--seed", options.seed, "The seed of random: arguments");
  addCount(app, "--step-limit", options.device.stepLimit,
           "The most steps that the reference may take", uint64_t{1});
  addTimeout(app, options.timeoutSeconds);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp &) {
    options.help = app.help();
  } catch (const CLI::ParseError &error) {
    return Error{ErrorCode::InvalidArgument,
                 error.what(),
                 {},
                 {{"vyre-run --help lists the options"}}};
  }
  return options;
}
