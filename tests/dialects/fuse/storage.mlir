// The temporaries that stay are allocated late, and zeroed only if that shows.
// RUN: vyre-run %s --arg random:3x3 --arg zeros:3x3 --check --explain | FileCheck %s

// CHECK:      [[S:b[0-9]+]] = allocate f32
// CHECK:      dispatch
// CHECK:      allocate f32
// CHECK:      dispatch
// CHECK:      release [[S]]
// CHECK:      allocate zeroed f32
// CHECK:      remark: not fused with the 'map' of line 16, whose output it reads
vyre.func @main(%x: f32[%n, %n], %y: write f32[%n, %n]) {
  %c1 = const 1 : index
  %s = alloc [%n, %n] : f32
  %t = alloc [%n, %n] : f32
  %diagonal = alloc [%n, %n] : f32
  matmul %x, %x, %s : f32
  matmul %s, %s, %t : f32
  map (%i) in (%n) {
    %v = load %t[%i, %c1] : f32
    store %v, %diagonal[%i, %i] : f32
  }
  matmul %diagonal, %x, %y : f32
}
