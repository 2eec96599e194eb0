// Every custom syntax prints as it was read, and survives the generic form.
// RUN: vyre-opt %s | FileCheck %s
// RUN: vyre-opt %s | vyre-opt | FileCheck %s
// RUN: vyre-opt %s --mlir-print-op-generic | vyre-opt | FileCheck %s

// CHECK: vyre.func @parameters(%a: bool, %x: u8[%n, 4, ?], %y: write strided f16[%m, %n], %z: read_write index[]) -> (bool, u8[?, ?]) {
vyre.func @parameters(%a: bool, %x: read u8[%n, 4, ?], %y: write strided f16[%m, %n],
                      %z: read_write index[]) -> (bool, u8[?, ?]) {
  // CHECK: alloc [%m, %n] : u8
  %t = alloc [%m, %n] : u8
  // CHECK: dim %x, 2 : u8[?, ?, ?]
  %d = dim %x, 2 : u8[?, ?, ?]
  // CHECK: store %{{.*}}, %z[] : index
  store %d, %z[] : index
  // CHECK: return %a, %{{.*}} : bool, u8[?, ?]
  return %a, %t : bool, u8[?, ?]
}

// CHECK-LABEL: @literals
vyre.func @literals() {
  // CHECK: const -128 : i8
  %0 = const 0x80 : i8
  // CHECK: const 18446744073709551615 : u64
  %1 = const 18446744073709551615 : u64
  // CHECK: const 0.1 : f32
  %2 = const 0.1 : f32
  // CHECK: const -0.0 : f64
  %3 = const -0.0 : f64
  // CHECK: const 0x7fc00001 : f32
  %4 = const 0x7FC00001 : f32
  // Just above a tie: rounding through f64 would give 1.0.
  // CHECK: const 1.0000001 : f32
  %5 = const 1.00000005960464477539062500001 : f32
  // CHECK: array [-inf, nan, 3.0, 1.0e-45, 1.0e+30] : f32
  %6 = array [-inf, nan, 3, 1.0e-45, 1.0e30] : f32
  // CHECK: const true : bool
  %7 = const true : bool
}

// CHECK-LABEL: @control
vyre.func @control(%n: index, %c: bool, %v: i32) -> i32 {
  // CHECK: for %{{.*}} = %n to %n step %n carry(%{{.*}} = %v : i32) {
  %r = for %i = %n to %n step %n carry(%acc = %v : i32) {
    // CHECK: if %c -> i32 {
    %s = if %c -> i32 { yield %acc : i32 } else { yield %v : i32 }
    yield %s : i32
  }
  // CHECK: while (%{{.*}} = %v : i32) {
  %w:2 = while (%x = %v : i32) {
    // CHECK: condition %c, %{{.*}}, %n : i32, index
    condition %c, %x, %n : i32, index
  // CHECK: } do (%{{.*}} : i32, %{{.*}} : index) {
  } do (%x : i32, %k : index) {
    yield %x : i32
  }
  // CHECK: check %c, 4294967295 "why"
  if %c { check %c, 4294967295 "why" }
  // CHECK: call @literals() : ()
  call @literals() : ()
  // CHECK: cast %v : i32 to u16
  %u = cast %v : i32 to u16
  return %r : i32
}

// CHECK-LABEL: @views
vyre.func @views(%x: f32[%m, %n]) {
  // CHECK: slice %x offsets [%m, %n] sizes [%n, %m] steps [%m, %m] : f32[?, ?]
  %0 = slice %x offsets [%m, %n] sizes [%n, %m] steps [%m, %m] : f32[?, ?]
  // CHECK: transpose %x axes [1, 0] : f32[?, ?]
  %1 = transpose %x axes [1, 0] : f32[?, ?]
  // CHECK: broadcast %x axes [0, 2] sizes [%m, %m, %n] : f32[?, ?]
  %2 = broadcast %x axes [0, 2] sizes [%m, %m, %n] : f32[?, ?]
  // CHECK: reshape %x sizes [%m] : f32[?, ?]
  %3 = reshape %x sizes [%m] : f32[?, ?]
  // CHECK: pick %x[%m] : f32[?, ?]
  %4 = pick %x[%m] : f32[?, ?]
}

// CHECK-LABEL: @forms
vyre.func @forms(%v: f32, %y: read_write f32[%n], %u: read_write u32[%n]) {
  // CHECK: map (%{{.*}}, %{{.*}}) in (%n, %n) {
  map (%i, %j) in (%n, %n) {
    // CHECK: contract blocked (%{{.*}}) in (%n) init(%v : f32) {
    // CHECK: } fused
    %c = contract blocked (%k) in (%n) init(%v : f32) { yield %v, %v : f32, f32 } fused
  }
  // CHECK: reduce adjacent (%{{.*}}) in (%n) init(%v, %n : f32, index) {
  %r:2 = reduce (%i) in (%n) init(%v, %n : f32, index) { yield %v, %i : f32, index }
    combine (%a, %ai, %b, %bi) { yield %a, %bi : f32, index }
  // CHECK: scan (%{{.*}}) in (%n) {
  // CHECK: } then (%{{.*}}, %{{.*}}) {
  scan (%i) in (%n) { yield %v : f32 } combine (%a, %b) { yield %a : f32 }
    then (%i, %p) { store %p, %y[%i] : f32 }
  // CHECK: scatter blocked (%{{.*}}) in (%n) into(%y : f32[?]) {
  scatter blocked (%i) in (%n) into(%y : f32[?]) { yield %i, %v : index, f32 }
    combine (%a, %b) { yield %a : f32 }
  // CHECK: pairwise (%{{.*}}, %{{.*}}) in (%n) into(%y : f32[?]) {
  pairwise (%i, %j) in (%n) into(%y : f32[?]) { yield %v, %v : f32, f32 }
    combine (%a, %b) { yield %a : f32 }
  // CHECK: dispatch (%{{.*}}) in (%n) local (%{{.*}}, %{{.*}}) in (4, 8) {
  dispatch (%g) in (%n) local (%ly, %lx) in (4, 8) {
    // CHECK: workgroup_alloc [4, 8] : u32
    %t = workgroup_alloc [4, 8] : u32
    %e = load %t[%ly, %lx] : u32
    // CHECK: barrier
    barrier
    // CHECK: atomic_compare_exchange %{{.*}}, %{{.*}}, %u[%{{.*}}] : u32
    %o = atomic_compare_exchange %e, %e, %u[%g] : u32
    // CHECK: subgroup_shuffle<8> %v, %{{.*}} : f32
    %s = subgroup_shuffle<8> %v, %e : f32
  }
}
