#include "backends/runtime/SharedLibrary.h"

#include <dlfcn.h>

using namespace vyre;

Result<SharedLibrary> SharedLibrary::open(const char *file,
                                          const char *description) {
  if (void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL))
    return SharedLibrary(handle, description);
  return Error{ErrorCode::NoDevice,
               std::string("cannot load ") + description + ": " + dlerror()};
}

Result<void *> SharedLibrary::findAddress(const char *name) const {
  if (void *address = dlsym(handle, name))
    return address;
  return Error{ErrorCode::NoDevice,
               std::string(description) + " is too old: it lacks " + name};
}
