// The two rewrites of spec/permissions.md, and each loop that they must leave.
// RUN: vyre-opt %s --split-input-file --vyre-apply-permissions | FileCheck %s

// CHECK-NOT: vyre.allow
module attributes {vyre.allow = ["reassociate"]} {
// CHECK-LABEL: @from_zero
// CHECK: reduce halving (%[[I:.*]]) in (%n) init(%s : f32) {
// CHECK-NEXT: %[[V:.*]] = load %x[%[[I]]] : f32
// CHECK-NEXT: yield %[[V]] : f32
// CHECK-NEXT: } combine (%[[A:.*]], %[[B:.*]]) {
// CHECK-NEXT: %[[S:.*]] = add %[[A]], %[[B]] : f32
// CHECK-NEXT: yield %[[S]] : f32
vyre.func @from_zero(%x: f32[%n], %s: f32) -> f32 {
  %zero = const 0 : index
  %r = for %i = %zero to %n carry(%acc = %s : f32) {
    %v = load %x[%i] : f32
    %next = add %acc, %v : f32
    yield %next : f32
  }
  return %r : f32
}

// CHECK-LABEL: @two_sums_from_anywhere
// CHECK: reduce halving (%[[K:.*]]) in ({{.*}}) init(%s, %t : f32, f16) {
// CHECK-NEXT: %[[I:.*]] = add %[[K]], %from : index
// CHECK-NEXT: %[[V:.*]] = load %x[%[[I]]] : f32
// CHECK-NEXT: %[[N:.*]] = neg %t : f16
// CHECK-NEXT: yield %[[V]], %[[N]] : f32, f16
// CHECK-NEXT: } combine (%[[A:.*]], %[[B:.*]], %[[C:.*]], %[[D:.*]]) {
// CHECK-NEXT: add %[[A]], %[[C]] : f32
// CHECK-NEXT: add %[[B]], %[[D]] : f16
vyre.func @two_sums_from_anywhere(%x: f32[%n], %from: index, %s: f32, %t: f16) -> (f32, f16) {
  %one = const 1 : index
  %r:2 = for %i = %from to %n step %one carry(%a = %s : f32, %b = %t : f16) {
    %v = load %x[%i] : f32
    %p = add %v, %a : f32
    %q = sub %b, %t : f16
    yield %p, %q : f32, f16
  }
  return %r#0, %r#1 : f32, f16
}

// CHECK-LABEL: @carried_through_inner
// CHECK: %[[NOTHING:.*]] = const -0.0
// CHECK: reduce halving {{.*}} init(%[[NOTHING]] : f32)
// CHECK-NOT: for
vyre.func @carried_through_inner(%m: index, %n: index, %s: f32) -> f32 {
  %r = for %i = %m to %n carry(%a = %s : f32) {
    %p = for %j = %m to %n carry(%b = %a : f32) { %q = add %b, %s : f32 yield %q : f32 }
    yield %p : f32
  }
  return %r : f32
}

// The loop keeps its order, and its terms wait for the sum.
// CHECK-LABEL: @beside_a_store
// CHECK: %[[TERMS:.*]] = alloc [%n]
// CHECK: for %[[I:.*]] =
// CHECK: store %{{.*}}, %[[TERMS]][%[[I]]]
// CHECK: reduce halving (%[[K:.*]]) in (%n)
// CHECK-NEXT: load %[[TERMS]][%[[K]]]
vyre.func @beside_a_store(%y: read_write f32[%n], %s: f32) -> f32 {
  %zero = const 0 : index
  %r = for %i = %zero to %n carry(%a = %s : f32) {
    %v = load %y[%zero] : f32
    %w = mul %v, %v : f32
    store %w, %y[%i] : f32
    %p = add %a, %v : f32
    yield %p : f32
  }
  return %r : f32
}

// CHECK-LABEL: @left_alone
// CHECK-NOT: {{halving|blocked|scan}}
vyre.func @left_alone(%m: index, %n: index, %s: f32, %k: i32, %c: bool, %y: read_write f32[?],
                      %count: write i32[]) {
  %integer = for %i = %m to %n carry(%a = %k : i32) { %v = cast %i : index to i32 %p = add %a, %v : i32 yield %p : i32 }
  store %integer, %count[] : i32
  %from = for %i = %m to %n carry(%a = %s : f32) { %p = sub %s, %a : f32 yield %p : f32 }
  %twice = for %i = %m to %n carry(%a = %from : f32) { %p = add %a, %a : f32 yield %p : f32 }
  %clock = for %i = %m to %n carry(%a = %twice : f32) { %p = add %a, %s : f32 store %p, %y[%i] : f32 yield %p : f32 }
  %feedback = for %i = %m to %n carry(%a = %clock : f32) {
    %v = load %y[%i] : f32
    %term = mul %a, %v : f32
    %p = add %a, %term : f32
    yield %p : f32
  }
  %swapped:2 = for %i = %m to %n carry(%a = %feedback : f32, %b = %s : f32) {
    %p = add %a, %s : f32
    %q = add %b, %s : f32
    yield %q, %p : f32, f32
  }
  %checks = for %i = %m to %n carry(%a = %swapped#0 : f32) { check %c, 1 %p = add %a, %s : f32 yield %p : f32 }
  %calls = for %i = %m to %n carry(%a = %checks : f32) { call @checks(%c) : (bool) %p = add %a, %s : f32 yield %p : f32 }
  dispatch (%g) in (%n) local (%l) in (8) {
    %waits = for %i = %m to %n carry(%a = %calls : f32) { barrier %p = add %a, %s : f32 yield %p : f32 }
    %lanes = for %i = %m to %n carry(%a = %waits : f32) { %v = subgroup_add<8> %s : f32 %p = add %a, %v : f32 yield %p : f32 }
    store %lanes, %y[%l] : f32
  }
  map (%row) in (%n) {
    %rereads = for %i = %m to %n carry(%a = %s : f32) {
      %v = load %y[%row] : f32
      %w = mul %v, %v : f32
      store %w, %y[%row] : f32
      %p = add %a, %v : f32
      yield %p : f32
    }
    store %rereads, %y[%row] : f32
  }
  %r = reduce (%j) in (%n) init(%s : f32) { yield %s : f32 } combine (%u, %v) {
    %w = for %i = %m to %n carry(%a = %u : f32) { %p = add %a, %v : f32 yield %p : f32 }
    %z = call @combining(%n, %w) : (index, f32) -> f32
    yield %z : f32
  }
  store %r, %y[%m] : f32
  call @overlapping(%y, %y) : (f32[?], f32[?])
}
vyre.func @overlapping(%x: f32[%n], %y: read_write f32[?]) {
  %zero = const 0 : index
  for %i = %zero to %n {
    %v = load %x[%i] : f32
    %old = load %y[%zero] : f32
    %new = add %old, %v : f32
    store %new, %y[%zero] : f32
  }
}
vyre.func @checks(%c: bool) { check %c, 1 }
vyre.func @combining(%n: index, %s: f32) -> f32 {
  %r = for %i = %n to %n carry(%a = %s : f32) { %p = add %a, %s : f32 yield %p : f32 }
  return %r : f32
}
}

// -----

// CHECK: vyre.allow = ["flush"]
module attributes {vyre.allow = ["contract", "flush"]} {
// CHECK-LABEL: @contracted
vyre.func @contracted(%a: f32, %b: f32, %c: f32, %k: i32) {
  // CHECK: %[[P:.*]] = mul %a, %b
  // CHECK: %[[Q:.*]] = mul %c, %c
  %p = mul %a, %b : f32
  %q = mul %c, %c : f32
  // CHECK-COUNT-2: fma %a, %b, %c
  %0 = add %p, %c : f32
  %1 = add %c, %p : f32
  // CHECK: %[[N:.*]] = neg %c
  // CHECK-NEXT: fma %a, %b, %[[N]]
  %2 = sub %p, %c : f32
  // CHECK: %[[N:.*]] = neg %a
  // CHECK-NEXT: fma %[[N]], %b, %c
  %3 = sub %c, %p : f32
  // CHECK: fma %c, %c, %[[P]]
  %4 = add %q, %p : f32
  // CHECK-NOT: fma
  %n = neg %p : f32
  %5 = add %n, %c : f32
  %m = mul %k, %k : i32
  %6 = add %m, %k : i32
}
}

// -----

module attributes {vyre.allow = ["contract", "reassociate"]} {
// CHECK-LABEL: @reassociate_comes_first
// CHECK: reduce halving
// CHECK-NOT: fma
vyre.func @reassociate_comes_first(%m: index, %n: index, %s: f32) -> f32 {
  %r = for %i = %m to %n carry(%a = %s : f32) { %v = mul %s, %s : f32 %p = add %a, %v : f32 yield %p : f32 }
  return %r : f32
}
}

// -----

// CHECK-LABEL: @not_allowed
// CHECK-NOT: {{reduce|fma}}
vyre.func @not_allowed(%n: index, %s: f32) {
  %r = for %i = %n to %n carry(%a = %s : f32) { %v = mul %s, %s : f32 %p = add %a, %v : f32 yield %p : f32 }
}
