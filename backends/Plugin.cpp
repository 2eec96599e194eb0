#include <vyre/Plugin.h>

#include "dialects/Failure.h"
#include "ir/core/Try.h"

#include <dlfcn.h>

using namespace vyre;

/// Its address tells one copy of the library from another.
extern "C" const char vyreLibraryMark = 0;

Status vyre::loadPlugin(const std::string &path) {
  auto refuse = [&](const std::string &reason, const std::string &note) {
    return Error{ErrorCode::InvalidFile, reason, {path}, {{note}}};
  };
  // Given a bare name, the loader would search the system's folders.
  std::string file = path.find('/') == std::string::npos ? "./" + path : path;
  void *library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return refuse("cannot load the plugin", dlerror());
  auto *list = reinterpret_cast<decltype(&vyreListBackends)>(
      dlsym(library, "vyreListBackends"));
  if (!list)
    return refuse("this library is not a plugin",
                  "a plugin defines 'vyreListBackends' of <vyre/Plugin.h>");
  if (const void *mark = dlsym(library, "vyreLibraryMark");
      mark && mark != &vyreLibraryMark)
    return refuse("the plugin uses another copy of vyre",
                  "build it against the one that loads it");

  std::vector<PluginBackend> backends;
  list(backends);
  for (PluginBackend &backend : backends)
    VYRE_TRY(
        registerBackend(std::move(backend.name), std::move(backend.factory)));
  return {};
}

Error vyre::makeCheckError(const dyn::Node &check) {
  uint32_t code = check.numbers.empty() ? 0 : check.numbers.front();
  return getCheckFailure(code, check.text, check.location);
}
