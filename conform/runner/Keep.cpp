#include "conform/runner/Keep.h"

#include "dialects/Literal.h"
#include "dialects/Permissions.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include <vyre/Npy.h>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace vyre;
using namespace vyre::conform;

/// Writes the inputs, and gives the options that pass them.
static Result<std::string> writeArguments(const std::string &folder,
                                          const std::string &text,
                                          llvm::ArrayRef<Buffer> arguments) {
  VYRE_LET(program, Program::parse(text, folder + "/program.mlir"));
  VYRE_LET(signature, program.getSignature());
  std::string options;
  for (auto [parameter, buffer] : llvm::zip(signature.parameters, arguments)) {
    std::string value = parameter.name + ".npy";
    if (parameter.isBuffer)
      VYRE_TRY(writeNpy(folder + "/" + value, buffer));
    else
      value = formatLiteral(buffer.getBits(), parameter.type);
    options += " \\\n  --arg=" + parameter.name + "=" + value;
  }
  return options;
}

Status conform::writeReplay(const std::string &folder,
                            const std::string &program,
                            llvm::ArrayRef<Buffer> arguments,
                            llvm::ArrayRef<std::string> commands) {
  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    return Error{ErrorCode::IoError, error.message(), {folder}};
  VYRE_TRY(writeFileAtomically(folder + "/program.mlir", program));
  VYRE_LET(options, arguments.empty()
                        ? std::string()
                        : writeArguments(folder, program, arguments));

  std::string script = "#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit\n";
  for (const std::string &command : commands)
    script += command + options + " \"$@\"\n";
  return writeFileAtomically(folder + "/replay.sh", script);
}

std::string conform::formatBackendOptions(const RunOptions &options) {
  std::string words = "--backend " + options.backend;
  for (const std::string &plugin : options.plugins) {
    llvm::SmallString<128> path(plugin);
    std::ignore = llvm::sys::fs::make_absolute(path);
    words +=
        " --plugin '" + llvm::join(llvm::split(path, '\''), R"('\'')") + "'";
  }
  return words;
}

static Status writeFolder(const std::string &folder, const Trial &trial,
                          size_t run, const RunOptions &options) {
  std::string command =
      "vyre-run program.mlir --check " + formatBackendOptions(options);
  for (Permission permission : trial.permissions)
    command += " --allow " + getName(permission).str();
  VYRE_LET(arguments, run < trial.runs.size() ? trial.runs[run].makeArguments()
                                              : Arguments());
  return writeReplay(folder, trial.program, arguments.getBuffers(), command);
}

std::string conform::keepRun(const Batch &batch, Selection selection,
                             size_t run, const RunOptions &options) {
  std::string name = batch.getCases()[selection.front()].name;
  std::ranges::replace_if(
      name, [](char c) { return !llvm::isAlnum(c) && c != '-' && c != '_'; },
      '.');
  std::string folder = options.keep + "/" + name;
  Result<Trial> trial = batch.build(selection, options.suite.seed);
  Status written =
      trial ? writeFolder(folder, *trial, run, options) : trial.error();
  if (!written)
    return "not kept in full: " + written.error().str();
  return "replay: sh " + folder + "/replay.sh";
}
