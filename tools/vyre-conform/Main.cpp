// vyre-conform: holds a backend to the specification.

#include "ir/core/Try.h"
#include "tools/CommandLine.h"
#include "tools/vyre-conform/Commands.h"
#include "tools/vyre-conform/Console.h"
#include "tools/vyre-conform/FuzzCommand.h"
#include "tools/vyre-conform/MutateCommand.h"
#include "tools/vyre-conform/ProveCommand.h"
#include "tools/vyre-conform/SpecCommands.h"
#include "tools/vyre-conform/VariantsCommand.h"

#include <vyre/Plugin.h>

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;

/// Runs the subcommand that was chosen, once the whole line has been read.
using Action = std::function<Status()>;

static CLI::App &addCommand(CLI::App &app, Action &chosen,
                            const std::string &name, const std::string &summary,
                            const Action &action) {
  return *app.add_subcommand(name, summary)->callback([&chosen, action] {
    chosen = action;
  });
}

template <typename Duration>
static void addSeconds(CLI::App &command, const std::string &name,
                       Duration &duration, const std::string &summary,
                       uint64_t least) {
  addInteger(
      command, name,
      [&duration](uint64_t count) { duration = std::chrono::seconds(count); },
      summary, least, 1'000'000)
      ->type_name("SECONDS")
      ->default_str(std::to_string(duration / std::chrono::seconds(1)));
}

static void addSeed(CLI::App &command, uint64_t &seed) {
  addCount(command, "--seed", seed, "The seed of all that is random")
      ->default_str(std::to_string(seed));
}

static void addVectorsOption(CLI::App &command, SuiteOptions &options) {
  addPath(command, "--vectors", options.vectors, "Add a folder of .tsv vectors",
          "DIR");
}

static void addSuiteOptions(CLI::App &command, SuiteOptions &options) {
  addInteger(
      command, "--level",
      [&](uint64_t level) {
        options.level = static_cast<ConformanceLevel>(level);
      },
      "1 ops, 2 laws, 3 programs, 4 random programs; the highest by default", 1,
      static_cast<uint64_t>(getHighestLevel()));
  addSeed(command, options.seed);
  command
      .add_option_function<std::string>(
          "--track",
          [&](const std::string &name) { options.track = parseTrack(name); },
          "Only this track")
      ->check(CLI::IsMember({"integer", "float"}))
      ->type_name("NAME");
  asList(command.add_option("--op", options.ops, "Only these ops"));
  asList(command.add_option("--type", options.types, "Only these types"));
  command
      .add_option("--case", options.names, "Only cases whose names start so")
      ->type_name("PREFIX");
  command.add_flag("--large", options.large,
                   "Add the cases that need gigabytes");
  addVectorsOption(command, options);
}

static void addWorkerOptions(CLI::App &command, RunOptions &options) {
  addDeviceOptions(command, options.plugins, options.device);
  addCount(command, "-j,--jobs", options.jobs, "Worker processes", 1, 256);
  addSeconds(command, "--timeout", options.timeout,
             "The time after which a program has hung", 1);
}

static void addTestedBackend(CLI::App &command, RunOptions &options) {
  command.add_option("--backend", options.backend, "The backend to test")
      ->type_name("NAME")
      ->required();
  addWorkerOptions(command, options);
  addThreads(command, options.device);
}

static void addRunOptions(CLI::App &command, RunOptions &options,
                          RunFiles &files) {
  addTestedBackend(command, options);
  addSuiteOptions(command, options.suite);
  addPath(command, "--certificate", files.certificate, "Write a certificate");
  addPath(command, "--junit", files.junit, "Write JUnit XML");
  addPath(command, "--keep", options.keep,
          "Write each failing program, its inputs and its command", "DIR");
  addCount(command, "--max-failures", options.maxFailures,
           "Stop once this many cases have failed; 0 for never");
}

static void addLockOptions(CLI::App &command, LockOptions &options) {
  CLI::App &mode = *command.add_option_group("Mode")->require_option(1);
  mode.add_flag("--check")->description(
      "Fail unless every op and law matches its line");
  mode.add_flag("--add", options.adds, "Append the lines that are missing");
  command.add_option("--file", options.file, "The lock")->capture_default_str();
}

static void addCorpusOptions(CLI::App &command, CorpusOptions &options) {
  command.add_option("--add", options.addition, "Freeze a program and one run")
      ->option_text("NAME PROGRAM [ARGUMENT.npy ...]")
      ->expected(-2);
  command.add_option("--folder", options.folder, "The corpus to add to")
      ->capture_default_str();
}

static void addProveOptions(CLI::App &command, ProveRequest &request) {
  CLI::Option *program =
      addPath(command, "PROGRAM", request.program,
              "Report on this program's combiners instead", "");
  asList(command.add_option(
             "--require", request.required,
             "Fail unless every combiner is proved to have these laws"))
      ->check(CLI::IsMember({"associative", "commutative"}))
      ->needs(program);
  addCount(command, "--timeout", request.timeoutSeconds,
           "The time for one claim in one solver", 1, 100'000)
      ->type_name("SECONDS");
  command.add_flag("--list", request.listsProofs, "Name every proof")
      ->excludes(program);
}

static void addVariantsOptions(CLI::App &command, RunOptions &shared,
                               VariantsRequest &request) {
  addProgram(command, request.program);
  command
      .add_option("--entry", request.entry,
                  "Run this function; by default each that has variants")
      ->type_name("NAME");
  command
      .add_option("--arg", request.arguments,
                  "As for vyre-run; by default random ones of several sizes")
      ->type_name("[NAME=]VALUE");
  command
      .add_option("--backend", request.backend,
                  "Also run each variant on this backend")
      ->type_name("NAME");
  addDeviceOptions(command, shared.plugins, request.device);
  addPermissions(command, request.permissions);
  addSeed(command, request.seed);
  command
      .add_option("--tolerance", request.tolerance,
                  "Let floats differ by this share of an output's largest")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->type_name("X");
}

static void addFuzzOptions(CLI::App &command, RunOptions &workers,
                           FuzzOptions &options) {
  addTestedBackend(command, workers);
  addCount(command, "--programs", options.programs, "How many programs to try",
           1, 1'000'000'000)
      ->default_str(std::to_string(options.programs));
  addSeed(command, options.seed);
  addCount(command, "--first", options.first, "The number of the first program",
           0, INT64_MAX);
  addCount(command, "--max-failures", options.maxFailures,
           "Stop once this many programs have failed; 0 for never")
      ->default_str(std::to_string(options.maxFailures));
  addPath(command, "--keep", options.keep, "Where to write each shrunk failure",
          "DIR")
      ->capture_default_str();
  addSeconds(command, "--shrink", options.shrinkTime,
             "The time to spend shrinking each failure", 0);
}

int main(int argc, char **argv) {
  CLI::App app("Holds a backend to the vyre specification.", "vyre-conform");
  app.require_subcommand(1);
  Action action;
  RunOptions options;
  RunFiles files;
  files.command = "vyre-conform " + llvm::join(argv + 1, argv + argc, " ");
  std::vector<std::string> paths;
  bool listsCases = false;

  CLI::App &list =
      addCommand(app, action, "list", "List the ops and their cases",
                 [&] { return listCommand(options.suite, listsCases); });
  addSuiteOptions(list, options.suite);
  list.add_flag("--cases", listsCases, "Name every case");

  addRunOptions(addCommand(app, action, "run", "Run the cases on a backend",
                           [&] { return runCommand(options, files); }),
                options, files);

  FuzzOptions fuzzing;
  addFuzzOptions(addCommand(app, action, "fuzz",
                            "Run random programs on a backend",
                            [&] { return fuzzCommand(options, fuzzing); }),
                 options, fuzzing);

  CLI::App &verify =
      addCommand(app, action, "verify", "Replay a certificate",
                 [&] { return verifyCommand(paths[0], options); });
  verify.add_option("CERTIFICATE", paths)->required()->expected(1);
  addWorkerOptions(verify, options);
  addVectorsOption(verify, options.suite);

  addCommand(app, action, "compare",
             "Compare the output hashes of certificates with the first one's",
             [&] { return compareCommand(paths); })
      .add_option("CERTIFICATE", paths)
      ->required()
      ->expected(-2);

  addCommand(app, action, "matrix", "Print the support matrix of certificates",
             [&] { return matrixCommand(paths); })
      .add_option("CERTIFICATE", paths)
      ->required();

  MutateRequest mutation;
  CLI::App &mutate =
      addCommand(app, action, "mutate",
                 "Put faults into real backends, and expect each to be caught",
                 [&] { return mutateCommand(mutation); });
  mutate
      .add_option("--backend", mutation.backend, "Only this backend's faults")
      ->type_name("NAME");
  asList(mutate.add_option("--fault", mutation.faults, "Only these faults"));

  LockOptions lock;
  addLockOptions(addCommand(app, action, "lock",
                            "Check the lock of ops and laws, or add to it",
                            [&] { return lockCommand(lock); }),
                 lock);

  CorpusOptions corpus;
  addCorpusOptions(addCommand(app, action, "corpus",
                              "List the frozen programs, or add one",
                              [&] { return corpusCommand(corpus); }),
                   corpus);

  ProveRequest proof;
  addProveOptions(addCommand(app, action, "prove",
                             "Prove the laws and the simplifier's rules",
                             [&] { return proveCommand(proof); }),
                  proof);

  VariantsRequest variants;
  addVariantsOptions(addCommand(app, action, "variants",
                                "Compare the variants of a program's functions",
                                [&] { return variantsCommand(variants); }),
                     options, variants);

  return runTool(app, argc, argv, [&]() -> Status {
    // Workers are forked later, and so have these too.
    for (const std::string &plugin : options.plugins)
      VYRE_TRY(loadPlugin(plugin));
    Status status = action();
    Status printed = finishPrinting();
    return status ? printed : status;
  });
}
