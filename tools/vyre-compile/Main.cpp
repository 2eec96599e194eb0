// vyre-compile: reads a program, and writes it in another form.

#include "tools/CommandLine.h"
#include "tools/vyre-compile/Emit.h"

using namespace vyre;

static void declareOptions(CLI::App &app, EmitOptions &options) {
  addProgram(app, options.input);
  addPath(app, "-o,--output", options.output,
          "The file to write; - is standard output")
      ->required();
  app.add_option("--emit", options.form,
                 "What to write, unless the output ends in .vyb or .vya")
      ->check(CLI::IsMember(getFormNames()))
      ->type_name("FORM");
  addPath(app, "--header", options.header,
          "Also write a C header for the artefact", "FILE.h");
  asList(
      app.add_option("--entry", options.entries, "The functions to compile"));
  asList(app.add_option("--backend", options.backends,
                        "The backends to compile for; by default "
                        "cpu,spirv,nvvm for an artefact, else cpu"));
  asList(app.add_option("--cpu", options.processors,
                        "The processors to compile for, best first, as "
                        "x86-64-v3,x86-64,aarch64; by default native"));
  app.add_option("--stage", options.stage,
                 "Write the IR after this stage, of those that --emit stages "
                 "lists")
      ->type_name("NAME");
  addPermissions(app, options.permissions);
  addProgramOptions(app, options.tailoring);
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
