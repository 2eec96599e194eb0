#ifndef VYRE_BACKENDS_RUNTIME_SHAREDLIBRARY_H
#define VYRE_BACKENDS_RUNTIME_SHAREDLIBRARY_H

#include <vyre/Error.h>

namespace vyre {

/// A driver that is opened at run time. It is never closed, since drivers leave
/// threads and exit handlers behind. Every failure is `NoDevice`.
class SharedLibrary {
public:
  /// `description` is for errors, as in "the CUDA driver".
  static Result<SharedLibrary> open(const char *file, const char *description);

  template <typename Function>
  Status find(const char *name, Function *&function) const {
    Result<void *> address = findAddress(name);
    if (!address)
      return address.error();
    function = reinterpret_cast<Function *>(*address);
    return {};
  }

private:
  SharedLibrary(void *handle, const char *description)
      : handle(handle), description(description) {}
  Result<void *> findAddress(const char *name) const;

  void *handle;
  const char *description;
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_SHAREDLIBRARY_H
