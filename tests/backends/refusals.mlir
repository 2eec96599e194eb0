// A backend refuses what it lacks, in the user's terms, with status 3.

// RUN: %status 3 vyre-run %examples/shuffle.mlir --arg random:8 --arg zeros:8 \
// RUN:   | FileCheck %s --check-prefix=SHUFFLE
// SHUFFLE: shuffle.mlir:15:15: error: [E0301 UnsupportedByBackend] 'vyre.subgroup_shuffle' needs subgroup hardware, which backend 'cpu' lacks
// SHUFFLE-NEXT: note: available on: spirv (
// RUN: vyre-run %examples/shuffle.mlir --backend spirv --check --arg random:70 --arg zeros:70

// RUN: %status 3 vyre-run %s --entry shared --backend spirv --arg zeros:1 \
// RUN:   | FileCheck %s --check-prefix=SHARED
vyre.func @shared(%out: write f32[%n]) {
  // SHARED: refusals.mlir:[[@LINE+1]]:3: error: [E0301 UnsupportedByBackend] the kernel for this op needs 400000 bytes of workgroup memory, but the limit of backend 'spirv'
  dispatch (%g) in (%n) local (%l) in (2) {
    %tile = workgroup_alloc [100000] : f32
    %v = load %tile[%l] : f32
    store %v, %out[%l] : f32
  }
}

// RUN: %status 3 vyre-run %s --entry private --arg zeros:1 | FileCheck %s --check-prefix=PRIVATE
vyre.func @private(%out: write f32[%n]) {
  %huge = const 4611686018427387904 : index
  // PRIVATE: refusals.mlir:[[@LINE+1]]:3: error: [E0301 UnsupportedByBackend] {{.*}} bytes of private memory
  map (%i) in (%n) {
    %t = alloc [%huge, %huge] : f32
    %one = const 1.0 : f32
    store %one, %t[%i, %n] : f32
    %v = load %t[%i, %i] : f32
    store %v, %out[%i] : f32
  }
}
