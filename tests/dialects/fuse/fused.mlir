// What fuses, and into which shape.
// RUN: vyre-opt --vyre-inline --vyre-simplify --vyre-fuse %s 2>/dev/null \
// RUN:   | FileCheck %s --implicit-check-not=alloc --implicit-check-not=map \
// RUN:     --implicit-check-not=reduce --implicit-check-not=contract --implicit-check-not=store

// CHECK-LABEL: @chain
// CHECK:      map (%[[I:.*]]) in (%n) {
// CHECK-NEXT:   load %x[%[[I]]]
// CHECK-NEXT:   mul
// CHECK-NEXT:   neg
// CHECK-NEXT:   sqrt
// CHECK-NEXT:   store {{.*}}, %y[%[[I]]]
vyre.func @chain(%x: f32[%n], %y: write f32[%n]) {
  %s = alloc [%n] : f32
  %t = alloc [%n] : f32
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %w = mul %v, %v : f32
    store %w, %s[%i] : f32
  }
  map (%i) in (%n) {
    %v = load %s[%i] : f32
    %w = neg %v : f32
    store %w, %t[%i] : f32
  }
  map (%i) in (%n) {
    %v = load %t[%i] : f32
    %w = sqrt %v : f32
    store %w, %y[%i] : f32
  }
}

// A step of conjugate gradients: the update and its norm are one pass.
// CHECK-LABEL: @update_and_norm
// CHECK:      for
// CHECK-NEXT:   reduce halving
// CHECK-NEXT:     load %r
// CHECK-NEXT:     %[[NEW:.*]] = sub
// CHECK-NEXT:     store %[[NEW]], %r
// CHECK-NOT:      load
// CHECK:          mul
vyre.func @update_and_norm(%r: read_write f32[%n], %steps: index, %start: f32) -> f32 {
  %c0 = const 0 : index
  %last = for %step = %c0 to %steps carry(%norm = %start : f32) {
    map (%i) in (%n) {
      %old = load %r[%i] : f32
      %new = sub %old, %norm : f32
      store %new, %r[%i] : f32
    }
    %next = dot %r, %r : f32
    yield %next : f32
  }
  return %last : f32
}

// CHECK-LABEL: @sibling_sums
// CHECK:      %[[SUMS:.*]]:2 = reduce halving
// CHECK-NEXT:   load %x
// CHECK-NOT:    load %x
// CHECK:        load %y
// CHECK:      %[[XX:.*]] = canonicalize %[[SUMS]]#0
// CHECK-NEXT: neg %[[XX]]
// CHECK-NEXT: canonicalize %[[SUMS]]#1
vyre.func @sibling_sums(%x: f32[%n], %y: f32[%n]) -> (f32, f32) {
  %xx = dot %x, %x : f32
  %negated = neg %xx : f32
  %xy = dot %x, %y : f32
  return %negated, %xy : f32, f32
}

// Outside the temporary, a load gave 0, and so must its replacement.
// CHECK-LABEL: @shifted_consumer
// CHECK:      map
// CHECK-NEXT:   %[[NEXT:.*]] = add
// CHECK-NEXT:   load %x[%[[NEXT]]]
// CHECK-NEXT:   %[[VALUE:.*]] = neg
// CHECK:        lt %[[NEXT]], %n
// CHECK:        %[[GUARDED:.*]] = select {{.*}}, %[[VALUE]],
// CHECK-NEXT:   store %[[GUARDED]], %y
vyre.func @shifted_consumer(%x: f32[%n], %y: write f32[%n]) {
  %c1 = const 1 : index
  %t = alloc [%n] : f32
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %w = neg %v : f32
    store %w, %t[%i] : f32
  }
  map (%i) in (%n) {
    %next = add %i, %c1 : index
    %v = load %t[%next] : f32
    store %v, %y[%i] : f32
  }
}

// CHECK-LABEL: @around_a_scan
// CHECK:      scan
// CHECK-NEXT:   load %x
// CHECK-NEXT:   neg
// CHECK:      } then (%{{.*}}, %[[PREFIX:.*]]) {
// CHECK-NEXT:   sqrt %[[PREFIX]]
// CHECK-NEXT:   store {{.*}}, %y
vyre.func @around_a_scan(%x: f32[%n], %y: write f32[%n]) {
  %s = alloc [%n] : f32
  %t = alloc [%n] : f32
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %w = neg %v : f32
    store %w, %s[%i] : f32
  }
  scan (%i) in (%n) {
    %v = load %s[%i] : f32
    yield %v : f32
  } combine (%a, %b) {
    %both = add %a, %b : f32
    yield %both : f32
  } then (%i, %prefix) {
    store %prefix, %t[%i] : f32
  }
  map (%i) in (%n) {
    %v = load %t[%i] : f32
    %w = sqrt %v : f32
    store %w, %y[%i] : f32
  }
}

// A cheap operand, a fill and an epilogue all join the product.
// CHECK-LABEL: @dense_layer
// CHECK:      %[[ONE:.*]] = const 1.0
// CHECK:      map (%{{.*}}, %{{.*}}) in (%m, %n) {
// CHECK-NEXT:   contract sequential (%{{.*}}) in (%k) init(%[[ONE]] : f32) {
// CHECK-NEXT:     load %a
// CHECK-NEXT:     cast
// CHECK-NEXT:     load %b
// CHECK:        load %bias
// CHECK-NEXT:   add
// CHECK-NEXT:   store {{.*}}, %y
vyre.func @dense_layer(%a: f16[%m, %k], %b: f32[%k, %n], %bias: f32[%n], %y: write f32[%m, %n]) {
  %one = const 1.0 : f32
  %wide = alloc [%m, %k] : f32
  %c = alloc [%m, %n] : f32
  map (%i, %j) in (%m, %n) {
    store %one, %c[%i, %j] : f32
  }
  map (%i, %p) in (%m, %k) {
    %v = load %a[%i, %p] : f16
    %w = cast %v : f16 to f32
    store %w, %wide[%i, %p] : f32
  }
  matmul_add %wide, %b, %c : f32
  map (%j, %i) in (%n, %m) {
    %v = load %c[%i, %j] : f32
    %shift = load %bias[%j] : f32
    %w = add %v, %shift : f32
    store %w, %y[%i, %j] : f32
  }
}

// A producer that only the epilogue needs goes after the contraction.
// CHECK-LABEL: @residual
// CHECK:      map
// CHECK-NEXT:   contract
// CHECK:        store {{.*}}, %kept
// CHECK:        store {{.*}}, %y
vyre.func @residual(%a: f32[%n, %n], %kept: read_write f32[%n, %n], %y: write f32[%n, %n]) {
  %t = alloc [%n, %n] : f32
  map (%i, %j) in (%n, %n) {
    %v = load %a[%i, %j] : f32
    store %v, %kept[%i, %j] : f32
  }
  matmul %a, %a, %t : f32
  map (%i, %j) in (%n, %n) {
    %v = load %t[%i, %j] : f32
    %w = load %kept[%i, %j] : f32
    %sum = add %v, %w : f32
    store %sum, %y[%i, %j] : f32
  }
}

// CHECK-LABEL: @gated_layer
// CHECK:      map (%{{.*}}, %{{.*}}) in (%m, %n) {
// CHECK-NEXT:   :2 = contract sequential
// CHECK-NEXT:     load %x
// CHECK-NEXT:     load %g
// CHECK-NOT:      load %x
// CHECK:          load %u
// CHECK:        store {{.*}}, %y
vyre.func @gated_layer(%x: f32[%m, %k], %g: f32[%k, %n], %u: f32[%k, %n], %y: write f32[%m, %n]) {
  %gate = alloc [%m, %n] : f32
  %up = alloc [%m, %n] : f32
  matmul %x, %g, %gate : f32
  matmul %x, %u, %up : f32
  swiglu %gate, %up, %y : f32
}

// Three passes over the rows, with a flat buffer at the end.
// CHECK-LABEL: @rows
// CHECK:      map (%{{[^,]*}}) in (%m) {
// CHECK-NEXT:   %[[TOTAL:.*]] = reduce halving (%{{.*}}) in (%n)
// CHECK:        map (%{{[^,]*}}) in (%n) {
// CHECK:          div {{.*}}, %[[TOTAL]]
// CHECK:          store {{.*}}, %y
vyre.func @rows(%x: f32[%m, %n], %y: write f32[?]) {
  %zero = const 0.0 : f32
  %weights = alloc [%m, %n] : f32
  %totals = alloc [%m] : f32
  map (%i, %j) in (%m, %n) {
    %v = load %x[%i, %j] : f32
    %w = abs %v : f32
    store %w, %weights[%i, %j] : f32
  }
  map (%i) in (%m) {
    %total = reduce halving (%j) in (%n) init(%zero : f32) {
      %v = load %weights[%i, %j] : f32
      yield %v : f32
    } combine (%a, %b) {
      %both = add %a, %b : f32
      yield %both : f32
    }
    store %total, %totals[%i] : f32
  }
  %spread = broadcast %totals axes [0] sizes [%m, %n] : f32[?]
  map (%i, %j) in (%m, %n) {
    %v = load %weights[%i, %j] : f32
    %total = load %spread[%i, %j] : f32
    %w = div %v, %total : f32
    %row = mul %i, %n : index
    %at = add %row, %j : index
    store %w, %y[%at] : f32
  }
}

// CHECK-LABEL: @flattened_in_place
// CHECK: map
// CHECK: neg
// CHECK: sqrt
// CHECK: store
vyre.func @flattened_in_place(%x: read_write f32[?], %m: index, %n: index) {
  map (%i, %j) in (%m, %n) {
    %row = mul %i, %n : index
    %at = add %row, %j : index
    %v = load %x[%at] : f32
    %w = neg %v : f32
    store %w, %x[%at] : f32
  }
  map (%i, %j) in (%m, %n) {
    %row = mul %i, %n : index
    %at = add %row, %j : index
    %v = load %x[%at] : f32
    %w = sqrt %v : f32
    store %w, %x[%at] : f32
  }
}

// The check that `dot` makes of its sizes shows that the ranges are equal.
// CHECK-LABEL: @checked_sizes
// CHECK:      check
// CHECK-NEXT: reduce
// CHECK:        store
vyre.func @checked_sizes(%x: f32[?], %y: read_write f32[?]) -> f32 {
  %one = const 1.0 : f32
  %n = dim %y, 0 : f32[?]
  map (%i) in (%n) {
    store %one, %y[%i] : f32
  }
  %sum = dot %x, %y : f32
  return %sum : f32
}

// CHECK-LABEL: @probable_sizes
// CHECK:      %[[EQUAL:.*]] = eq
// CHECK:      if %[[EQUAL]]
// CHECK:        map
// CHECK:          store
// CHECK:      } else {
// CHECK-NEXT:   map
// CHECK:          store
// CHECK:        map
// CHECK:          store
vyre.func @probable_sizes(%x: f32[?], %y: read_write f32[?]) {
  %n = dim %x, 0 : f32[?]
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    store %v, %y[%i] : f32
  }
  %m = dim %y, 0 : f32[?]
  map (%i) in (%m) {
    %v = load %y[%i] : f32
    %w = sqrt %v : f32
    store %w, %y[%i] : f32
  }
}
