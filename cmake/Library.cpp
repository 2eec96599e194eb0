// The reference is built after the registry of backends, which cannot name it.
// It joins as the library is loaded.

#include "conform/reference/Reference.h"

[[gnu::constructor]] static void addReferenceBackend() {
  vyre::registerReferenceBackend();
}
