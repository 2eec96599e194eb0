// Backends that live in a shared library of their own. Compatibility is
// promised for source alone: rebuild a plugin for each release of vyre.

#ifndef VYRE_PLUGIN_H
#define VYRE_PLUGIN_H

#include <vyre/Backend.h>
#include <vyre/dyn/Tree.h>

namespace vyre {

struct PluginBackend {
  std::string name;
  BackendFactory factory;
};

/// Loads the library at `path` for good, and registers its backends. This runs
/// the library's code. Fails with `InvalidFile` if it cannot be loaded, is no
/// plugin or uses another copy of vyre, and as `registerBackend` does.
Status loadPlugin(const std::string &path);

/// The error with which a run must end when this `check` fails.
Error makeCheckError(const dyn::Node &check);

} // namespace vyre

/// A plugin defines this, and appends its backends. It must open no device,
/// since the process may still fork.
extern "C" [[gnu::visibility("default")]] void
vyreListBackends(std::vector<vyre::PluginBackend> &backends);

#endif // VYRE_PLUGIN_H
