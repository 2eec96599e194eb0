// vyre-compile: reads a program, and writes it in another form.

#include "dialects/Permissions.h"
#include "tools/CommandLine.h"
#include "tools/vyre-compile/Emit.h"

using namespace vyre;

static CLI::Option *asList(CLI::Option *option) {
  return option->delimiter(',')->allow_extra_args(false);
}

static void declareOptions(CLI::App &app, EmitOptions &options) {
  app.add_option("PROGRAM", options.input,
                 "Program text or a .vyb file; - is standard input")
      ->required();
  app.add_option("-o,--output", options.output,
                 "The file to write; - is standard output")
      ->required();
  app.add_option("--emit", options.form,
                 "What to write; by default artefact for a .vya file, else vyb")
      ->check(CLI::IsMember(getFormNames()));
  app.add_option("--header", options.header,
                 "Also write a C header for the artefact");
  asList(app.add_option("--entry", options.entries,
                        "The functions to compile, as a,b"));
  asList(app.add_option("--backend", options.backends,
                        "The backends to compile for; by default "
                        "cpu,spirv,nvvm for an artefact, else cpu"));
  asList(app.add_option("--cpu", options.processors,
                        "The processors to compile for, best first, as "
                        "x86-64-v3,x86-64,aarch64; by default native"));
  app.add_option("--stage", options.stage,
                 "Write the IR after this stage, of those that --emit stages "
                 "lists");

  std::vector<std::string> permissionNames;
  for (Permission permission : getPermissions())
    permissionNames.push_back(getName(permission).str());
  asList(app.add_option_function<std::vector<std::string>>(
             "--allow",
             [&options](const std::vector<std::string> &names) {
               for (const std::string &name : names)
                 if (std::optional<Permission> known = parsePermission(name))
                   options.permissions.push_back(*known);
             },
             "Permissions to add to the program, as a,b"))
      ->check(CLI::IsMember(permissionNames));
  options.tailoring.declare(app);
  app.add_flag("--strip-locations", options.stripLocations,
               "Leave file names, lines and columns out of a .vyb file");
}

int main(int argc, char **argv) {
  CLI::App app("Reads a vyre program, and writes it in another form.",
               "vyre-compile");
  EmitOptions options;
  declareOptions(app, options);
  return runTool(app, argc, argv, [&] { return emit(options); });
}
