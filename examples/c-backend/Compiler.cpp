#include "Compiler.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

using namespace vyre;
namespace fs = std::filesystem;

std::string c_backend::getCompiler() {
  const char *named = std::getenv("CC");
  return named && *named != '\0' ? named : "cc";
}

/// Runs a program with no shell, and sends what it says to `log`.
static Status runProgram(std::vector<std::string> words, const fs::path &log) {
  std::vector<char *> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i)
    arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], &actions, nullptr,
                           arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return Error{ErrorCode::NoDevice,
                 "cannot run '" + words[0] + "': " + std::strerror(error),
                 {},
                 {{"set CC to a C compiler"}}};
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    ;
  if (status == 0)
    return {};
  std::ostringstream said;
  said << std::ifstream(log).rdbuf();
  return Error{
      ErrorCode::DeviceFault, "'" + words[0] + "' failed", {}, {{said.str()}}};
}

static Result<std::shared_ptr<void>> compileIn(const fs::path &folder,
                                               const std::string &code) {
  fs::path source = folder / "program.c";
  fs::path library = folder / "program.so";
  if (!(std::ofstream(source) << code << std::flush))
    return Error{ErrorCode::IoError, "cannot write " + source.string()};
  // Contraction would change the bytes, and buffers are read at several types.
  // Optimising one long function would take seconds, so that is left to `CC`.
  if (Status status = runProgram({c_backend::getCompiler(), "-std=gnu11",
                                  "-ffp-contract=off", "-fno-strict-aliasing",
                                  "-fno-math-errno", "-w", "-fPIC", "-shared",
                                  source, "-o", library, "-lm"},
                                 folder / "log");
      !status)
    return status.error();
  void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return Error{ErrorCode::DeviceFault, dlerror()};
  return std::shared_ptr<void>(dlsym(handle, "run"),
                               [handle](void *) { dlclose(handle); });
}

Result<std::shared_ptr<void>>
c_backend::compileAndLoad(const std::string &code) {
  std::error_code ignored;
  std::string folder = fs::temp_directory_path(ignored) / "vyre-c-XXXXXX";
  if (!mkdtemp(folder.data()))
    return Error{ErrorCode::IoError,
                 "cannot create " + folder + ": " + std::strerror(errno)};
  Result<std::shared_ptr<void>> loaded = compileIn(folder, code);
  fs::remove_all(folder, ignored);
  return loaded;
}
