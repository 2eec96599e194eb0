// RUN: vyre-opt %s --vyre-simplify | FileCheck %s

// CHECK-LABEL: @index_arithmetic_vanishes
// CHECK-NEXT: return %x : index
vyre.func @index_arithmetic_vanishes(%x: index) -> index {
  %zero = const 0 : index
  %one = const 1 : index
  %a = mul %one, %x : index
  %b = div %a, %one : index
  %c = rem %b, %one : index
  %d = add %c, %b : index
  %e = cast %d : index to index
  %f = lt %zero, %one : index
  %g = select %f, %e, %zero : index
  return %g : index
}

// CHECK-LABEL: @constants_gather_on_the_right
// CHECK-NEXT: %[[C:.*]] = const 2 : i32
// CHECK-NEXT: %[[R:.*]] = add %x, %[[C]] : i32
// CHECK-NEXT: return %[[R]]
vyre.func @constants_gather_on_the_right(%x: i32) -> i32 {
  %five = const 5 : i32
  %three = const 3 : i32
  %a = add %five, %x : i32
  %b = sub %a, %three : i32
  return %b : i32
}

// CHECK-LABEL: @floats_are_not_reassociated
// CHECK-NEXT: %[[C:.*]] = const 0.1 : f32
// CHECK-NEXT: %[[A:.*]] = add %x, %[[C]] : f32
// CHECK-NEXT: add %[[A]], %[[C]] : f32
vyre.func @floats_are_not_reassociated(%x: f32) -> f32 {
  %c = const 0.1 : f32
  %a = add %x, %c : f32
  %b = add %a, %c : f32
  return %b : f32
}

// CHECK-LABEL: @float_identities_keep_the_nan_rule
// CHECK-NEXT: %[[ZERO:.*]] = const 0.0 : f32
// CHECK-NEXT: %[[A:.*]] = canonicalize %x : f32
// CHECK-NEXT: %[[B:.*]] = add %x, %[[ZERO]] : f32
// CHECK-NEXT: %[[C:.*]] = mul %x, %[[ZERO]] : f32
// CHECK-NEXT: %[[D:.*]] = eq %x, %x : f32
// CHECK-NEXT: return %[[A]], %[[B]], %[[C]], %[[D]]
vyre.func @float_identities_keep_the_nan_rule(%x: f32) -> (f32, f32, f32, bool) {
  %one = const 1.0 : f32
  %zero = const 0.0 : f32
  %a = mul %x, %one : f32
  %b = add %x, %zero : f32
  %c = mul %x, %zero : f32
  %d = eq %x, %x : f32
  return %a, %b, %c, %d : f32, f32, f32, bool
}

// CHECK-LABEL: @only_a_lossless_round_trip_vanishes
// CHECK-NEXT: %[[NARROW:.*]] = cast %x : i32 to i16
// CHECK-NEXT: %[[BACK:.*]] = cast %[[NARROW]] : i16 to i32
// CHECK-NEXT: return %x, %[[BACK]]
vyre.func @only_a_lossless_round_trip_vanishes(%x: i32) -> (i32, i32) {
  %wide = cast %x : i32 to u64
  %a = cast %wide : u64 to i32
  %narrow = cast %x : i32 to i16
  %b = cast %narrow : i16 to i32
  return %a, %b : i32, i32
}

// CHECK-LABEL: @sizes_are_the_values_written_for_them
// CHECK-DAG: %[[FOUR:.*]] = const 4 : index
// CHECK-DAG: %[[ZERO:.*]] = const 0 : index
// CHECK-NEXT: %[[K:.*]] = max %k, %[[ZERO]] : index
// CHECK-NEXT: %[[D:.*]] = dim %x, 2
// CHECK-NEXT: return %n, %[[FOUR]], %[[K]], %[[D]]
vyre.func @sizes_are_the_values_written_for_them(%x: f32[%n, 4, ?], %k: index)
    -> (index, index, index, index) {
  %a = dim %x, 0 : f32[?, ?, ?]
  %b = dim %x, 1 : f32[?, ?, ?]
  %zero = const 0 : index
  %t = alloc [%k] : f32
  %c = dim %t, 0 : f32[?]
  %d = dim %x, 2 : f32[?, ?, ?]
  %e = max %a, %zero : index
  %f = max %c, %zero : index
  return %e, %b, %f, %d : index, index, index, index
}

// CHECK-LABEL: @a_constant_branch_is_inlined_and_simplified
// CHECK-NEXT: return %x : i32
vyre.func @a_constant_branch_is_inlined_and_simplified(%x: i32) -> i32 {
  %no = ne %x, %x : i32
  %r = if %no -> i32 {
    check %no, 1 "never reached"
    yield %x : i32
  } else {
    %a = neg %x : i32
    yield %a : i32
  }
  %s = neg %r : i32
  return %s : i32
}

// CHECK-LABEL: @values_are_shared_only_where_they_dominate
// CHECK-NEXT: const 7 : index
// CHECK-NEXT: %[[A:.*]] = mul %n, %n
// CHECK-NEXT: if %p {
// CHECK-NEXT:   %[[B:.*]] = add %[[A]]
// CHECK-NEXT:   store %[[B]], %y[%[[A]]]
// CHECK-NEXT: }
// CHECK-NEXT: %[[C:.*]] = add %[[A]]
// CHECK-NEXT: return %[[C]]
vyre.func @values_are_shared_only_where_they_dominate(%p: bool, %y: write index[%n]) -> index {
  %a = mul %n, %n : index
  if %p {
    %seven = const 7 : index
    %again = mul %n, %n : index
    %b = add %again, %seven : index
    store %b, %y[%again] : index
  }
  %other = const 7 : index
  %c = add %a, %other : index
  return %c : index
}

// CHECK-LABEL: @loads_and_buffers_are_not_shared
// CHECK-COUNT-2: alloc
// CHECK: load
// CHECK: store
// CHECK: load
vyre.func @loads_and_buffers_are_not_shared(%n: index) -> (index, index, index[?]) {
  %s = alloc [%n] : index
  %t = alloc [%n] : index
  %a = load %s[%n] : index
  store %n, %s[%n] : index
  %b = load %s[%n] : index
  return %a, %b, %t : index, index, index[?]
}

// CHECK-LABEL: @what_may_fail_or_never_end_stays
// CHECK-NEXT: for
// CHECK-NEXT:   while
// CHECK:      map
// CHECK-NEXT:   check
// CHECK-NEXT: }
// CHECK-NEXT: atomic_add
// CHECK-NOT: {{alloc|load|reduce}}
vyre.func @what_may_fail_or_never_end_stays(%p: bool, %y: read_write index[%n]) {
  for %i = %n to %n {
    %w = while (%v = %n : index) { condition %p, %v : index }
      do (%v : index) { yield %v : index }
  }
  map (%i) in (%n) { check %p, 1 "must hold" }
  %old = atomic_add %n, %y[%n] : index
  %t = alloc [%n] : index
  %r = reduce (%i) in (%n) init(%n : index) {
    %v = load %t[%i] : index
    yield %v : index
  } combine (%a, %b) { yield %a : index }
}
