// How every tool reads its command line, so that one option means one thing.

#ifndef VYRE_TOOLS_COMMANDLINE_H
#define VYRE_TOOLS_COMMANDLINE_H

#include "dialects/Permissions.h"
#include "tools/Main.h"
#include "tools/ProgramOptions.h"

#include <vyre/Backend.h>

#include "llvm/ADT/StringExtras.h"

#include <CLI/CLI.hpp>

namespace vyre {

/// CLI11's own conversion takes octal, and wraps a negative number.
inline CLI::Option *addInteger(CLI::App &app, const std::string &name,
                               const std::function<void(uint64_t)> &set,
                               const std::string &description, uint64_t least,
                               uint64_t most) {
  auto parse = [=](const std::string &text) {
    uint64_t value = 0;
    if (llvm::StringRef(text).getAsInteger(10, value) || value < least ||
        value > most)
      throw CLI::ValidationError(name + " takes an integer from " +
                                 std::to_string(least) + " to " +
                                 std::to_string(most) + ", not '" + text + "'");
    set(value);
  };
  return app.add_option_function<std::string>(name, parse, description)
      ->type_name("N");
}

template <std::unsigned_integral T>
CLI::Option *addCount(CLI::App &app, const std::string &name, T &count,
                      const std::string &description, uint64_t least = 0,
                      uint64_t most = std::numeric_limits<T>::max()) {
  return addInteger(
      app, name, [&count](uint64_t value) { count = static_cast<T>(value); },
      description, least, most);
}

/// An empty path, as from a variable that is not set, would pass for none.
template <typename PathOrPaths>
CLI::Option *addPath(CLI::App &app, const std::string &name, PathOrPaths &path,
                     const std::string &description,
                     const std::string &kind = "FILE") {
  return app.add_option(name, path, description)
      ->check([](const std::string &text) {
        return text.empty() ? "the path is empty" : "";
      })
      ->allow_extra_args(false)
      ->type_name(kind);
}

/// Takes `a,b`, and may be repeated.
inline CLI::Option *asList(CLI::Option *option) {
  return option->delimiter(',')->allow_extra_args(false)->type_name("A,B");
}

inline void addPermissions(CLI::App &app, std::vector<Permission> &granted) {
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
  asList(app.add_option_function<std::vector<std::string>>(
      "--allow", parse, "Grant any of " + choices));
}

inline void addProgram(CLI::App &app, std::string &path) {
  addPath(app, "PROGRAM", path,
          "vyre text, upstream MLIR or .vyb; - is standard input", "")
      ->required();
}

inline void addProgramOptions(CLI::App &app, ProgramOptions &options) {
  addPath(app, "--variants", options.variantsFile,
          "Select the variants that a file or a profile names", "FILE.json");
  CLI::Option *file = addPath(app, "--rules", options.rulesFile,
                              "Refuse a program that these rules reject");
  asList(app.add_option("--rule", options.ruleNames,
                        "Use only these of the file's rules"))
      ->needs(file);
}

inline void addDeviceOptions(CLI::App &app, std::vector<std::string> &plugins,
                             DeviceOptions &device) {
  addPath(app, "--plugin", plugins, "Load the backends of a shared library",
          "LIB");
  addCount(app, "--device", device.ordinal,
           "Which of the backend's devices to use");
}

inline void addThreads(CLI::App &app, DeviceOptions &device) {
  addCount(app, "--threads", device.threads,
           "The most host threads in a run; one per processor by default", 0,
           4096);
}

/// Parses the command line, and then runs `command`, unless help or the version
/// was asked for. Prints any error with its code, and returns the exit status.
inline int runTool(CLI::App &app, int argc, char **argv,
                   const std::function<Status()> &command) {
  app.set_version_flag("--version", describeVersion(), "Print the version");
  return runMain([&]() -> Status {
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success &request) {
      std::ostringstream help;
      app.exit(request, help);
      return writeFileAtomically("-", help.str());
    } catch (const CLI::ParseError &error) {
      std::string name = app.get_name();
      for (const CLI::App *subcommand : app.get_subcommands())
        name += " " + subcommand->get_name();
      return Error{ErrorCode::InvalidArgument,
                   error.what(),
                   {},
                   {{name + " --help lists the options"}}};
    }
    return command();
  });
}

} // namespace vyre

#endif // VYRE_TOOLS_COMMANDLINE_H
