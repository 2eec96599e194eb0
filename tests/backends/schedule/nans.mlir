// A NaN is made canonical only where its bits can be seen.
// RUN: vyre-opt %s --vyre-place-nans | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-NOT: canonicalize
// CHECK: %[[SUM:.*]] = add
// CHECK-NEXT: %[[FIXED:.*]] = canonicalize %[[SUM]]
// CHECK-NEXT: neg %[[FIXED]]
// CHECK-NOT: canonicalize
vyre.func @chain(%x: f32) -> (f32, bool) {
  %0 = mul %x, %x : f32
  %1 = add %0, %x : f32
  %2 = neg %1 : f32
  %3 = abs %0 : f32
  %4 = lt %3, %x : f32
  return %2, %4 : f32, bool
}

// CHECK-LABEL: @accumulator
// CHECK-NOT: canonicalize
// CHECK: yield
// CHECK: canonicalize
vyre.func @accumulator(%x: f32, %n: index) -> f32 {
  %zero = const 0.0 : f32
  %r = for %i = %n to %n carry(%sum = %zero : f32) {
    %next = add %sum, %x : f32
    yield %next : f32
  }
  return %r : f32
}

// With no trip the result is %x, whose payload must survive.
// CHECK-LABEL: @raw_start
// CHECK: canonicalize
// CHECK: yield
// CHECK-NOT: canonicalize
vyre.func @raw_start(%x: f32, %n: index) -> f32 {
  %r = for %i = %n to %n carry(%sum = %x : f32) {
    %next = add %sum, %x : f32
    yield %next : f32
  }
  return %r : f32
}
