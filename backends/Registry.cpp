// The backends, by name.

#include "backends/BackendKind.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace vyre;

namespace {
struct Registry {
  Registry() {
    for (const BackendKind *kind : getBackendKinds())
      factories.emplace_back(
          kind->getName(),
          [kind](const DeviceOptions &options) { return kind->open(options); });
  }

  std::mutex mutex;
  std::vector<std::pair<std::string, BackendFactory>> factories;

  BackendFactory find(std::string_view name) const {
    for (const auto &[known, factory] : factories)
      if (known == name)
        return factory;
    return nullptr;
  }
};
} // namespace

static Registry &getBackends() {
  static Registry registry;
  return registry;
}

Result<Buffer> Backend::upload(const Buffer &source) const {
  std::span<const int64_t> shape = source.getShape();
  VYRE_LET(copy, allocate(source.getType(), {shape.begin(), shape.end()}));
  VYRE_TRY(copy.copyFrom(source));
  return copy;
}

Status vyre::registerBackend(std::string name, BackendFactory factory) {
  if (!factory)
    return Error{ErrorCode::InvalidArgument,
                 "backend '" + name + "' has no factory"};
  Registry &registry = getBackends();
  std::scoped_lock lock(registry.mutex);
  if (registry.find(name))
    return Error{ErrorCode::InvalidArgument,
                 "there is already a backend named '" + name + "'"};
  registry.factories.emplace_back(std::move(name), std::move(factory));
  return {};
}

std::vector<std::string> vyre::getBackendNames() {
  Registry &registry = getBackends();
  std::scoped_lock lock(registry.mutex);
  auto names = llvm::make_first_range(registry.factories);
  return {names.begin(), names.end()};
}

Result<std::unique_ptr<Backend>>
vyre::openBackend(std::string_view name, const DeviceOptions &options) {
  Registry &registry = getBackends();
  std::unique_lock lock(registry.mutex);
  BackendFactory factory = registry.find(name);
  lock.unlock();
  if (factory)
    return factory(options);
  return Error{ErrorCode::InvalidArgument,
               "there is no backend '" + std::string(name) + "'",
               {},
               {{"choose from: " + llvm::join(getBackendNames(), ", ")}}};
}
