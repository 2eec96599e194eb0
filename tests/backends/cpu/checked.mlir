// A check, which reports through an atomic, leaves a map in vector lanes.
// RUN: vyre-opt %s --vyre-cpu-pipeline | FileCheck %s
// CHECK: llvm.intr.sqrt({{.*}}) : (vector<
// CHECK: llvm.atomicrmw umax
vyre.func @checked(%x: read_write f32[%n]) {
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %number = eq %v, %v : f32
    check %number, 1
    %root = sqrt %v : f32
    store %root, %x[%i] : f32
  }
}
