// The program comes through standard input, so that no path reaches the checks.
// RUN: vyre-opt --vyre-inline --mlir-print-debuginfo --mlir-print-local-scope < %s | FileCheck %s

// CHECK-NOT: vyre.func @inner
// CHECK-NOT: vyre.func @outer
// CHECK-NOT: vyre.func @pair
vyre.func @inner(%v: i32) -> i32 {
  %r = neg %v : i32
  return %r : i32
}
vyre.func @outer(%v: i32) -> i32 {
  %r = call @inner(%v) : (i32) -> i32
  return %r : i32
}
vyre.func @pair(%a: u8[%k], %b: u8[%k, 4]) -> index {
  return %k : index
}

// The user's ops keep their own places.
// CHECK-LABEL: @chain
// CHECK-NEXT: %[[R:.*]] = neg %v : i32 loc("<stdin>":8:8)
// CHECK-NEXT: return %[[R]]
vyre.func @chain(%v: i32) -> i32 {
  %r = call @outer(%v) : (i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @sizes_evidently_equal
// CHECK-NOT: check
// CHECK: return %n
vyre.func @sizes_evidently_equal(%x: u8[%n], %y: u8[%n, 4]) -> index {
  %r = call @pair(%x, %y) : (u8[?], u8[?, ?]) -> index
  return %r : index
}

// CHECK-LABEL: @sizes_checked_in_order
// CHECK: check %{{.*}}, 0 "axis 0 of 'b' does not have the size k that 'pair' declares" loc("{{.*}}":[[@LINE+3]]:8)
// CHECK: check %{{.*}}, 0 "axis 1 of 'b' does not have the size 4 that 'pair' declares"
vyre.func @sizes_checked_in_order(%x: u8[?], %y: u8[?, ?]) {
  %r = call @pair(%x, %y) : (u8[?], u8[?, ?]) -> index
}

// A composition vanishes, and its ops take the place of the user's.
// CHECK-LABEL: @composition
// CHECK-NOT: {{is_nan|Classify}}
// CHECK: loc("<stdin>":[[@LINE+3]]:8)
// CHECK-NOT: {{is_nan|Classify}}
vyre.func @composition(%v: f16) -> bool {
  %r = is_nan %v : f16
  return %r : bool
}
