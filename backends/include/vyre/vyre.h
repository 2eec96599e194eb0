// All that it takes to build, inspect and run programs; see docs/api.md.

#ifndef VYRE_VYRE_H
#define VYRE_VYRE_H

#include <vyre/Backend.h>
#include <vyre/Capabilities.h>
#include <vyre/Compose.h>
#include <vyre/Digest.h>
#include <vyre/Lifting.h>
#include <vyre/Npy.h>
#include <vyre/Placement.h>
#include <vyre/Rules.h>
#include <vyre/Variants.h>
#include <vyre/dsl/Function.h>
#include <vyre/dsl/Kernel.h>
#include <vyre/dsl/Relations.h>

#endif // VYRE_VYRE_H
