// vyre-compile: reads a program, and writes it in another form.

#include "backends/BackendKind.h"
#include "backends/spirv/Spirv.h"
#include "dialects/Permissions.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"
#include "tools/CommandLine.h"

#include <vyre/Program.h>

#include <filesystem>

using namespace vyre;

namespace {
struct Options {
  std::string input;
  std::string output;
  std::string entry;
  std::string form = "vyb";
  std::vector<Permission> permissions;
  bool stripLocations = false;
};

using Emitter = Result<std::string> (*)(const Program &, const Options &);
} // namespace

static Result<plan::Plan> compileFor(const BackendKind &kind,
                                     const Program &program,
                                     const Options &options) {
  return kind.compile(program, options.entry, kind.getNominalTarget());
}

static Result<std::string> emitPtx(const Program &program,
                                   const Options &options) {
  VYRE_LET(plan, compileFor(getNvvmKind(), program, options));
  return plan.ptx;
}

static Result<std::string> emitSpirvText(const Program &program,
                                         const Options &options) {
  VYRE_LET(plan, compileFor(getSpirvKind(), program, options));
  std::string text;
  for (const plan::Kernel &kernel : plan.kernels) {
    VYRE_LET(listing,
             vulkan::disassemble(std::get<plan::SpirvKernel>(kernel.code)));
    text += "; " + kernel.name + "\n" + listing;
  }
  return text;
}

/// The values of --emit.
static const std::map<std::string, Emitter> &getEmitters() {
  static const std::map<std::string, Emitter> emitters = {
      {"text",
       [](const Program &program, const Options &) -> Result<std::string> {
         return program.print();
       }},
      {"vyb",
       [](const Program &program,
          const Options &options) -> Result<std::string> {
         return program.encode(!options.stripLocations);
       }},
      {"ptx", emitPtx},
      {"spirv-text", emitSpirvText},
  };
  return emitters;
}

static void declareOptions(CLI::App &app, Options &options) {
  app.add_option("PROGRAM", options.input,
                 "vyre text, upstream MLIR or .vyb; - is standard input")
      ->required();
  app.add_option("-o,--output", options.output,
                 "The file to write; - is standard output")
      ->required();
  app.add_option("--emit", options.form, "What to write")
      ->check(CLI::IsMember(getEmitters()))
      ->capture_default_str();

  app.add_option("--entry", options.entry, "The function to emit kernels for");

  std::vector<std::string> permissionNames;
  for (Permission permission : getPermissions())
    permissionNames.push_back(getName(permission).str());
  app.add_option_function<std::vector<std::string>>(
         "--allow",
         [&options](const std::vector<std::string> &names) {
           for (const std::string &name : names)
             if (std::optional<Permission> known = parsePermission(name))
               options.permissions.push_back(*known);
         },
         "Permissions to add to the program, as a,b")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(permissionNames));
  app.add_flag("--strip-locations", options.stripLocations,
               "Leave file names, lines and columns out of a .vyb file");
}

static Status compile(const Options &options) {
  // No output keeps the source's comments and names.
  std::error_code missing;
  if (std::filesystem::is_regular_file(options.output, missing) &&
      std::filesystem::equivalent(options.input, options.output, missing))
    return Error{ErrorCode::InvalidArgument,
                 "the output would replace the program; name another file",
                 {options.output}};

  VYRE_LET(loaded, Program::load(options.input));
  VYRE_LET(program, loaded.allow(options.permissions));
  VYRE_LET(bytes, getEmitters().at(options.form)(program, options));
  return writeFileAtomically(options.output, bytes);
}

int main(int argc, char **argv) {
  CLI::App app("Reads a vyre program, and writes it in another form.",
               "vyre-compile");
  Options options;
  declareOptions(app, options);
  return runTool(app, argc, argv, [&] { return compile(options); });
}
