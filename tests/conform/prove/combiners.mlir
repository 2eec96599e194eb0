// RUN: vyre-conform prove --timeout 120 %s | FileCheck %s
// RUN: %status 1 vyre-conform prove --timeout 120 %s --require associative | FileCheck %s --check-prefix=REQUIRE
// RUN: %status 0 vyre-conform prove --timeout 120 %examples/sum.mlir --require commutative
// RUN: %status 1 vyre-conform prove --timeout 120 %examples/sum.mlir --require associative,commutative
// RUN: vyre-conform prove %examples/relu.mlir | FileCheck %s --check-prefix=NONE
// RUN: %status 2 vyre-conform prove %t.missing
// RUN: %status 2 vyre-conform prove --require associative

// REQUIRE: error: [E0502 ResultMismatch] 6 required laws are not proved
// NONE: has no combiner

vyre.func @float_sum(%x: f32[%n], %start: f32) -> f32 {
  // CHECK: combiners.mlir:[[@LINE+3]]:{{[0-9]+}}: reduce
  // CHECK-NEXT: associative: no; x = {{.*}}, y = {{.*}}, z = {{.*}} gives {{.*}} on the left and {{.*}} on the right
  // CHECK-NEXT: commutative: yes
  %r = reduce (%i) in (%n) init(%start : f32) {
    %v = load %x[%i] : f32
    yield %v : f32
  } combine (%a, %b) {
    %s = add %a, %b : f32
    yield %s : f32
  }
  return %r : f32
}

vyre.func @precedes(%a: i16, %i: u16, %b: i16, %j: u16) -> bool {
  %less = lt %a, %b : i16
  %tie = eq %a, %b : i16
  %first = le %i, %j : u16
  %wins = and %tie, %first : bool
  %r = or %less, %wins : bool
  return %r : bool
}

// Two values, a call and a branch.
// CHECK-NEXT: reduce
// CHECK-NEXT: associative: yes
// CHECK-NEXT: commutative: yes
vyre.func @argmin(%n: index, %v: i16, %k: u16) -> u16 {
  %r:2 = reduce (%p) in (%n) init(%v, %k : i16, u16) {
    yield %v, %k : i16, u16
  } combine (%a, %i, %b, %j) {
    %left = call @precedes(%a, %i, %b, %j) : (i16, u16, i16, u16) -> bool
    %w:2 = if %left -> (i16, u16) { yield %a, %i : i16, u16 } else { yield %b, %j : i16, u16 }
    yield %w#0, %w#1 : i16, u16
  }
  return %r#1 : u16
}

// A composition. The last value that is not a NaN depends on the order.
// CHECK-NEXT: scan
// CHECK-NEXT: associative: yes
// CHECK-NEXT: commutative: no
vyre.func @fill_gaps(%x: read_write f32[%n]) {
  scan (%i) in (%n) {
    %v = load %x[%i] : f32
    yield %v : f32
  } combine (%a, %b) {
    %gap = is_nan %b : f32
    %r = select %gap, %a, %b : f32
    yield %r : f32
  } then (%i, %p) { store %p, %x[%i] : f32 }
}

// Far too much arithmetic for a solver, but symmetric.
// CHECK-NEXT: reduce
// CHECK-NEXT: associative: no
// CHECK-NEXT: commutative: yes
vyre.func @log_sum_exp(%n: index, %v: f32) -> f32 {
  %r = reduce (%i) in (%n) init(%v : f32) { yield %v : f32 }
  combine (%a, %b) {
    %p = exp %a : f32
    %q = exp %b : f32
    %sum = add %p, %q : f32
    %log = log %sum : f32
    yield %log : f32
  }
  return %r : f32
}

// An outer constant has its value, and a parameter has any.
// CHECK-NEXT: scatter
// CHECK-NEXT: associative: yes
// CHECK-NEXT: commutative: yes
// CHECK-NEXT: scatter
// CHECK-NEXT: associative: no; {{.*}} %scale =
// CHECK-NEXT: commutative: no; {{.*}} %scale =
vyre.func @outer_values(%y: read_write u32[%n], %scale: u32) {
  %one = const 1 : u32
  scatter sequential (%i) in (%n) into(%y : u32[?]) { yield %i, %one : index, u32 }
  combine (%a, %b) {
    %m = mul %a, %one : u32
    %s = add %m, %b : u32
    yield %s : u32
  }
  scatter sequential (%i) in (%n) into(%y : u32[?]) { yield %i, %one : index, u32 }
  combine (%a, %b) {
    %m = mul %a, %scale : u32
    %s = add %m, %b : u32
    yield %s : u32
  }
}

// No sample finds this one pair; the solver does.
// CHECK-NEXT: contract
// CHECK-NEXT: associative: no
// CHECK-NEXT: commutative: no; {{.*}}987654321
vyre.func @nearly_max(%n: index, %v: u32) -> u32 {
  %r = contract sequential (%i) in (%n) init(%v : u32) { yield %v : u32 }
  combine (%a, %b) {
    %odd = const 987654321 : u32
    %hit = eq %a, %odd : u32
    %max = max %a, %b : u32
    %r = select %hit, %b, %max : u32
    yield %r : u32
  }
  return %r : u32
}

// CHECK-NEXT: reduce
// CHECK-NEXT: associative: unknown; 'load' uses a buffer
// CHECK-NEXT: commutative: unknown; 'load' uses a buffer
// CHECK-NEXT: reduce
// CHECK-NEXT: associative: unknown; the prover does not read 'for'
// CHECK-NEXT: commutative: unknown; the prover does not read 'for'
// CHECK-NOT: {{.}}
vyre.func @undecided(%table: index[%n, %n]) -> index {
  %r = reduce (%i) in (%n) init(%n : index) { yield %i : index }
  combine (%a, %b) {
    %v = load %table[%a, %b] : index
    yield %v : index
  }
  %s = reduce (%i) in (%n) init(%r : index) { yield %i : index }
  combine (%a, %b) {
    %v = for %k = %a to %b carry(%last = %a : index) { yield %k : index }
    yield %v : index
  }
  return %s : index
}
