// Loops that lift, whatever their spelling. LiftTest.cpp explains the notation.

//! case a product in ikj order
//! forms map2{contract.sequential}
vyre.func @main(%a: f32[%m, %k], %b: f32[%k, %n], %c: read_write f32[%m, %n]) {
  %c0 = const 0 : index
  for %i = %c0 to %m {
    for %p = %c0 to %k {
      %s = load %a[%i, %p] : f32
      for %j = %c0 to %n {
        %0 = load %b[%p, %j] : f32
        %1 = mul %s, %0 : f32
        %2 = load %c[%i, %j] : f32
        %3 = add %2, %1 : f32
        store %3, %c[%i, %j] : f32
      }
    }
  }
}

//! case a flattened product in kij order
//! allow reassociate contract
//! forms map2{contract.fused}
vyre.func @main(%m: index, %n: index, %k: index, %a: f32[?], %b: f32[?], %c: read_write f32[?]) {
  %c0 = const 0 : index
  for %p = %c0 to %k {
    for %i = %c0 to %m {
      for %j = %c0 to %n {
        %0 = mul %i, %n : index
        %1 = add %0, %j : index
        %2 = mul %i, %k : index
        %3 = add %2, %p : index
        %4 = load %a[%3] : f32
        %5 = mul %p, %n : index
        %6 = add %5, %j : index
        %7 = load %b[%6] : f32
        %8 = mul %4, %7 : f32
        %9 = load %c[%1] : f32
        %10 = add %9, %8 : f32
        store %10, %c[%1] : f32
      }
    }
  }
}

//! case a product in jik order, zeroed first, with i32 indices
//! allow reassociate contract
//! forms version{map2{contract.fused}}
vyre.func @main(%m: i32, %n: i32, %k: i32, %a: f32[?], %b: f32[?], %c: read_write f32[?]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %0 = cast %n : i32 to index
  for %j = %c0 to %0 {
    %1 = cast %m : i32 to index
    for %i = %c0 to %1 {
      %2 = cast %i : index to i32
      %3 = mul %2, %n : i32
      %4 = cast %j : index to i32
      %5 = add %3, %4 : i32
      %at = cast %5 : i32 to index
      store %f32_0, %c[%at] : f32
      %6 = cast %k : i32 to index
      for %p = %c0 to %6 {
        %7 = cast %i : index to i32
        %8 = mul %7, %k : i32
        %9 = cast %p : index to i32
        %10 = add %8, %9 : i32
        %11 = cast %10 : i32 to index
        %12 = load %a[%11] : f32
        %13 = cast %p : index to i32
        %14 = mul %13, %n : i32
        %15 = cast %j : index to i32
        %16 = add %14, %15 : i32
        %17 = cast %16 : i32 to index
        %18 = load %b[%17] : f32
        %19 = mul %12, %18 : f32
        %20 = load %c[%at] : f32
        %21 = add %20, %19 : f32
        store %21, %c[%at] : f32
      }
    }
  }
}

//! case an imperfect product that scales each row first
//! forms map2 map2{contract.sequential}
vyre.func @main(%a: f32[%m, %k], %b: f32[%k, %n], %c: read_write f32[%m, %n], %beta: f32) {
  %c0 = const 0 : index
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      %0 = load %c[%i, %j] : f32
      %1 = mul %0, %beta : f32
      store %1, %c[%i, %j] : f32
    }
    for %p = %c0 to %k {
      for %j = %c0 to %n {
        %2 = load %a[%i, %p] : f32
        %3 = load %b[%p, %j] : f32
        %4 = mul %2, %3 : f32
        %5 = load %c[%i, %j] : f32
        %6 = add %5, %4 : f32
        store %6, %c[%i, %j] : f32
      }
    }
  }
}

//! case a product over the tropical semiring
//! forms map2{contract.sequential}
vyre.func @main(%a: f32[%m, %k], %b: f32[%k, %n], %c: read_write f32[%m, %n]) {
  %c0 = const 0 : index
  for %i = %c0 to %m {
    for %p = %c0 to %k {
      for %j = %c0 to %n {
        %0 = load %c[%i, %j] : f32
        %1 = load %a[%i, %p] : f32
        %2 = load %b[%p, %j] : f32
        %3 = add %1, %2 : f32
        %4 = min %0, %3 : f32
        store %4, %c[%i, %j] : f32
      }
    }
  }
}

//! case rows of a leading dimension that only a run knows
//! forms version{map2}
vyre.func @main(%m: index, %n: index, %ld: index, %y: read_write f32[?]) {
  %c0 = const 0 : index
  %f32_2 = const 2.0 : f32
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      %0 = mul %i, %ld : index
      %1 = add %0, %j : index
      %2 = load %y[%1] : f32
      %3 = mul %2, %f32_2 : f32
      store %3, %y[%1] : f32
    }
  }
}

//! case a flattened stencil
//! forms map2
vyre.func @main(%m: index, %n: index, %x: f32[?], %y: write f32[?]) {
  %c1 = const 1 : index
  %0 = sub %m, %c1 : index
  for %i = %c1 to %0 {
    %1 = sub %n, %c1 : index
    for %j = %c1 to %1 {
      %2 = sub %i, %c1 : index
      %3 = mul %2, %n : index
      %4 = add %3, %j : index
      %5 = load %x[%4] : f32
      %6 = mul %i, %n : index
      %7 = add %6, %j : index
      %8 = add %7, %c1 : index
      %9 = load %x[%8] : f32
      %10 = add %5, %9 : f32
      %11 = mul %i, %n : index
      %12 = add %11, %j : index
      store %10, %y[%12] : f32
    }
  }
}

//! case one loop over all the elements of a matrix
//! forms map1
vyre.func @main(%y: read_write f32[%m, %n]) {
  %c0 = const 0 : index
  %f32_2 = const 2.0 : f32
  %0 = mul %m, %n : index
  for %p = %c0 to %0 {
    %1 = div %p, %n : index
    %2 = rem %p, %n : index
    %3 = load %y[%1, %2] : f32
    %4 = mul %3, %f32_2 : f32
    store %4, %y[%1, %2] : f32
  }
}

//! case a derived counter through two loops
//! forms map2
vyre.func @main(%x: f32[%m, %n], %y: write f32[?]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %end = for %i = %c0 to %m carry(%at = %c0 : index) {
    %next = for %j = %c0 to %n carry(%to = %at : index) {
      %0 = load %x[%i, %j] : f32
      store %0, %y[%to] : f32
      %1 = add %to, %c1 : index
      yield %1 : index
    }
    yield %next : index
  }
}

//! case pairs of elements, by a step of two
//! forms map1
vyre.func @main(%y: read_write f32[%n]) {
  %c0 = const 0 : index
  %c2 = const 2 : index
  %c1 = const 1 : index
  for %i = %c0 to %n step %c2 {
    %u = load %y[%i] : f32
    %0 = add %i, %c1 : index
    %v = load %y[%0] : f32
    store %v, %y[%i] : f32
    %1 = add %i, %c1 : index
    store %u, %y[%1] : f32
  }
}

//! case a while that counts down to zero
//! forms version{map1}
vyre.func @main(%from: i32, %y: read_write f32[?]) {
  %i32_0 = const 0 : i32
  %f32_2 = const 2.0 : f32
  %i32_1 = const 1 : i32
  %end = while (%i = %from : i32) {
    %more = ge %i, %i32_0 : i32
    condition %more, %i : i32
  } do (%j : i32) {
    %0 = cast %j : i32 to index
    %1 = load %y[%0] : f32
    %2 = mul %1, %f32_2 : f32
    store %2, %y[%0] : f32
    %3 = sub %j, %i32_1 : i32
    yield %3 : i32
  }
}

//! case running sums in place
//! forms scan
vyre.func @main(%n: index, %a: read_write i32[?]) {
  %c1 = const 1 : index
  for %i = %c1 to %n {
    %0 = sub %i, %c1 : index
    %1 = load %a[%0] : i32
    %2 = load %a[%i] : i32
    %3 = add %2, %1 : i32
    store %3, %a[%i] : i32
  }
}

//! case sparse rows whose while loads its bound on every trip
//! forms map1{contract.sequential}
vyre.func @main(%starts: i32[?], %x: i32[?], %y: read_write i32[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %zero = const 0 : i32
  %one = const 1 : i32
  for %i = %c0 to %n {
    %first = load %starts[%i] : i32
    %end, %total = while (%k = %first : i32, %s = %zero : i32) {
      %0 = add %i, %c1 : index
      %1 = load %starts[%0] : i32
      %more = lt %k, %1 : i32
      condition %more, %k, %s : i32, i32
    } do (%j : i32, %t : i32) {
      %0 = cast %j : i32 to index
      %1 = load %x[%0] : i32
      %2 = add %t, %1 : i32
      %3 = add %j, %one : i32
      yield %3, %2 : i32, i32
    }
    store %total, %y[%i] : i32
  }
}

//! case a bisection whose midpoint is declared outside all loops
//! forms map1{while}
//! refused UncountedLoop
vyre.func @main(%sorted: i32[%m], %x: i32[%n], %y: read_write index[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %middle = alloc [] : index
  for %i = %c0 to %n {
    %found, %end = while (%from = %c0 : index, %to = %m : index) {
      %more = lt %from, %to : index
      condition %more, %from, %to : index, index
    } do (%low : index, %high : index) {
      %0 = add %low, %high : index
      %1 = div %0, %c2 : index
      store %1, %middle[] : index
      %2 = load %middle[] : index
      %3 = load %sorted[%2] : i32
      %4 = load %x[%i] : i32
      %5 = lt %3, %4 : i32
      %6 = add %2, %c1 : index
      %7 = select %5, %6, %low : index
      %8 = select %5, %high, %2 : index
      yield %7, %8 : index, index
    }
    store %found, %y[%i] : index
  }
}

//! case flattened rows, each reversed in place
//! forms version{map2}
vyre.func @main(%m: index, %n: index, %a: read_write f32[?]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %half = div %n, %c2 : index
  %last = sub %n, %c1 : index
  for %i = %c0 to %m {
    %row = mul %i, %n : index
    for %j = %c0 to %half {
      %0 = add %row, %j : index
      %1 = sub %last, %j : index
      %2 = add %row, %1 : index
      %3 = load %a[%0] : f32
      %4 = load %a[%2] : f32
      store %4, %a[%0] : f32
      store %3, %a[%2] : f32
    }
  }
}

//! case an i32 index that is widened by way of i64
//! forms version{map2}
vyre.func @main(%m: index, %n: i32, %x: f32[?], %y: read_write f32[?]) {
  %c0 = const 0 : index
  %width = cast %n : i32 to index
  for %i = %c0 to %m {
    for %j = %c0 to %width {
      %0 = cast %i : index to i32
      %1 = cast %j : index to i32
      %2 = mul %0, %n : i32
      %3 = add %2, %1 : i32
      %4 = cast %3 : i32 to i64
      %5 = cast %4 : i64 to index
      %6 = load %x[%5] : f32
      store %6, %y[%5] : f32
    }
  }
}

//! case an argmax that keeps only an i32 position
//! forms reduce.adjacent
vyre.func @main(%n: i32, %x: f32[?]) -> i32 {
  %c1 = const 1 : index
  %first = const 0 : i32
  %count = cast %n : i32 to index
  %found = for %i = %c1 to %count carry(%best = %first : i32) {
    %0 = cast %i : index to i32
    %1 = cast %0 : i32 to index
    %2 = load %x[%1] : f32
    %3 = cast %best : i32 to index
    %4 = load %x[%3] : f32
    %5 = gt %2, %4 : f32
    %6 = select %5, %0, %best : i32
    yield %6 : i32
  }
  return %found : i32
}

//! case nested loops that test at the end of a trip
//! forms version{map2}
vyre.func @main(%m: i32, %n: index, %y: read_write i32[?, ?]) -> i32 {
  %zero = const 0 : i32
  %one = const 1 : i32
  %c0 = const 0 : index
  %c1 = const 1 : index
  %rows = while (%i = %zero : i32) {
    %row = cast %i : i32 to index
    %columns = while (%j = %c0 : index) {
      %0 = load %y[%row, %j] : i32
      %1 = add %0, %i : i32
      store %1, %y[%row, %j] : i32
      %2 = add %j, %c1 : index
      %more = lt %2, %n : index
      condition %more, %2 : index
    } do (%k : index) {
      yield %k : index
    }
    %next = add %i, %one : i32
    %again = lt %next, %m : i32
    condition %again, %next : i32
  } do (%r : i32) {
    yield %r : i32
  }
  return %rows : i32
}

//! case a while whose counter could wrap
//! forms version{reduce.halving}
vyre.func @main(%first: index, %last: index, %x: i32[?]) -> i32 {
  %c1 = const 1 : index
  %z = cast %first : index to i32
  %end, %total = while (%i = %first : index, %s = %z : i32) {
    %more = le %i, %last : index
    condition %more, %i, %s : index, i32
  } do (%j : index, %t : i32) {
    %0 = add %j, %c1 : index
    %1 = load %x[%j] : i32
    %2 = add %t, %1 : i32
    yield %0, %2 : index, i32
  }
  return %total : i32
}

//! case an elimination step, which only bounds show to be parallel
//! forms version{for{map2}}
//! refused CarriedDependence
vyre.func @main(%a: read_write f32[%n, %n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %k = %c0 to %n {
    %0 = add %k, %c1 : index
    for %i = %0 to %n {
      %1 = add %k, %c1 : index
      for %j = %1 to %n {
        %2 = load %a[%i, %k] : f32
        %3 = load %a[%k, %j] : f32
        %4 = mul %2, %3 : f32
        %5 = load %a[%i, %j] : f32
        %6 = sub %5, %4 : f32
        store %6, %a[%i, %j] : f32
      }
    }
  }
}

//! case a transpose in place
//! forms map1{map1}
vyre.func @main(%a: read_write f32[%n, %n]) {
  %c0 = const 0 : index
  for %i = %c0 to %n {
    for %j = %c0 to %i {
      %u = load %a[%i, %j] : f32
      %v = load %a[%j, %i] : f32
      store %v, %a[%i, %j] : f32
      store %u, %a[%j, %i] : f32
    }
  }
}

//! case time steps between the two rows of one buffer
//! forms version{for{map1}}
//! refused CarriedDependence
vyre.func @main(%u: read_write f32[2, %n], %steps: index) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  for %t = %c0 to %steps {
    %0 = sub %n, %c1 : index
    for %i = %c1 to %0 {
      %1 = rem %t, %c2 : index
      %2 = sub %i, %c1 : index
      %3 = load %u[%1, %2] : f32
      %4 = rem %t, %c2 : index
      %5 = add %i, %c1 : index
      %6 = load %u[%4, %5] : f32
      %7 = add %3, %6 : f32
      %8 = add %t, %c1 : index
      %9 = rem %8, %c2 : index
      store %7, %u[%9, %i] : f32
    }
  }
}

//! case a recurrence down each column
//! forms map1{for}
//! refused CarriedDependence
vyre.func @main(%a: read_write f32[%m, %n]) {
  %c1 = const 1 : index
  %c0 = const 0 : index
  for %i = %c1 to %m {
    for %j = %c0 to %n {
      %0 = sub %i, %c1 : index
      %1 = load %a[%0, %j] : f32
      %2 = load %a[%i, %j] : f32
      %3 = mul %1, %2 : f32
      %4 = sub %i, %c1 : index
      %5 = load %a[%4, %j] : f32
      %6 = add %3, %5 : f32
      store %6, %a[%i, %j] : f32
    }
  }
}

//! case integer column sums
//! forms map1{contract.blocked}
vyre.func @main(%x: i32[%m, %n], %y: read_write i32[%n]) {
  %c0 = const 0 : index
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      %0 = load %x[%i, %j] : i32
      %1 = load %y[%j] : i32
      %2 = add %1, %0 : i32
      store %2, %y[%j] : i32
    }
  }
}

//! case a triangular product with the sum outermost
//! forms map1{map1{contract.sequential}}
vyre.func @main(%x: f32[%n, %d], %c: read_write f32[%d, %d]) {
  %c0 = const 0 : index
  for %s = %c0 to %n {
    for %a = %c0 to %d {
      for %b = %a to %d {
        %0 = load %x[%s, %a] : f32
        %1 = load %x[%s, %b] : f32
        %2 = mul %0, %1 : f32
        %3 = load %c[%a, %b] : f32
        %4 = add %3, %2 : f32
        store %4, %c[%a, %b] : f32
      }
    }
  }
}

//! case sums into elements whose range depends on the summing loop
//! forms version{map1{contract.sequential}}
//! refused NeedsReassociate
vyre.func @main(%a: f32[%n, %n], %x: f32[%n], %y: read_write f32[%n]) {
  %c0 = const 0 : index
  for %i = %c0 to %n {
    for %j = %i to %n {
      %0 = load %a[%i, %j] : f32
      %1 = load %x[%i] : f32
      %2 = mul %0, %1 : f32
      %3 = load %y[%j] : f32
      %4 = add %3, %2 : f32
      store %4, %y[%j] : f32
    }
  }
}

//! case a guarded count beside a maximum
//! forms reduce.halving
vyre.func @main(%x: f32[%n]) -> (i32, f32) {
  %c0 = const 0 : index
  %i32_0 = const 0 : i32
  %f32_minf = const -inf : f32
  %f32_0 = const 0.0 : f32
  %i32_1 = const 1 : i32
  %count, %most = for %i = %c0 to %n carry(%c = %i32_0 : i32, %m = %f32_minf : f32) {
    %v = load %x[%i] : f32
    %0 = gt %v, %f32_0 : f32
    %next = if %0 -> i32 {
      %1 = add %c, %i32_1 : i32
      yield %1 : i32
    } else {
      yield %c : i32
    }
    %2 = max %m, %v : f32
    yield %next, %2 : i32, f32
  }
  return %count, %most : i32, f32
}

//! case an argmax kept in memory
//! forms version{reduce.adjacent}
vyre.func @main(%x: f32[%n], %best: read_write f32[?], %where: read_write index[1]) {
  %c0 = const 0 : index
  for %i = %c0 to %n {
    %0 = load %x[%i] : f32
    %1 = load %best[%c0] : f32
    %2 = gt %0, %1 : f32
    if %2 {
      %3 = load %x[%i] : f32
      store %3, %best[%c0] : f32
      store %i, %where[%c0] : index
    }
  }
}

//! case an argmin that carries only the index
//! forms reduce.adjacent
vyre.func @main(%x: f32[%n]) -> index {
  %c1 = const 1 : index
  %c0 = const 0 : index
  %r = for %i = %c1 to %n carry(%best = %c0 : index) {
    %0 = load %x[%i] : f32
    %1 = load %x[%best] : f32
    %2 = lt %0, %1 : f32
    %3 = select %2, %i, %best : index
    yield %3 : index
  }
  return %r : index
}

//! case the last element that passes a test
//! forms reduce.adjacent
vyre.func @main(%x: f32[%n]) -> index {
  %c0 = const 0 : index
  %cm1 = const -1 : index
  %f32_0 = const 0.0 : f32
  %r = for %i = %c0 to %n carry(%found = %cm1 : index) {
    %0 = load %x[%i] : f32
    %1 = gt %0, %f32_0 : f32
    %2 = select %1, %i, %found : index
    yield %2 : index
  }
  return %r : index
}

//! case a maximum of a matrix, kept in memory
//! forms reduce.halving{reduce.halving}
vyre.func @main(%x: f32[%m, %n], %most: read_write f32[]) {
  %c0 = const 0 : index
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      %0 = load %most[] : f32
      %1 = load %x[%i, %j] : f32
      %2 = max %0, %1 : f32
      store %2, %most[] : f32
    }
  }
}

//! case a weighted histogram of an image
//! forms scatter.sequential
vyre.func @main(%image: index[%m, %n], %w: i32[%m, %n], %bins: read_write i32[?]) {
  %c0 = const 0 : index
  %i32_0 = const 0 : i32
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      %0 = load %w[%i, %j] : i32
      %1 = gt %0, %i32_0 : i32
      if %1 {
        %2 = load %image[%i, %j] : index
        %3 = load %w[%i, %j] : i32
        %4 = load %bins[%2] : i32
        %5 = add %4, %3 : i32
        store %5, %bins[%2] : i32
      }
    }
  }
}

//! case an integer prefix sum in place
//! forms scan
vyre.func @main(%x: read_write i32[%n]) {
  %c0 = const 0 : index
  %i32_0 = const 0 : i32
  %total = for %i = %c0 to %n carry(%s = %i32_0 : i32) {
    %0 = load %x[%i] : i32
    %t = add %s, %0 : i32
    store %t, %x[%i] : i32
    yield %t : i32
  }
}

//! case a prefix sum that reads the element before
//! forms scan
vyre.func @main(%x: i32[%n], %y: read_write i32[%n]) {
  %c1 = const 1 : index
  for %i = %c1 to %n {
    %0 = sub %i, %c1 : index
    %1 = load %y[%0] : i32
    %2 = load %x[%i] : i32
    %3 = add %1, %2 : i32
    store %3, %y[%i] : i32
  }
}

//! case a compaction
//! forms scan map1
vyre.func @main(%x: f32[%n], %y: write f32[%n]) -> index {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %c1 = const 1 : index
  %count = for %i = %c0 to %n carry(%at = %c0 : index) {
    %0 = load %x[%i] : f32
    %1 = gt %0, %f32_0 : f32
    %next = if %1 -> index {
      %2 = load %x[%i] : f32
      store %2, %y[%at] : f32
      %3 = add %at, %c1 : index
      yield %3 : index
    } else {
      yield %at : index
    }
    yield %next : index
  }
  return %count : index
}

//! case pairs that update both of their elements
//! forms pairwise
vyre.func @main(%x: f32[%n], %f: read_write f32[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %i = %c0 to %n {
    %0 = add %i, %c1 : index
    for %j = %0 to %n {
      %1 = load %x[%j] : f32
      %2 = load %x[%i] : f32
      %d = sub %1, %2 : f32
      %3 = load %f[%i] : f32
      %4 = add %3, %d : f32
      store %4, %f[%i] : f32
      %5 = load %f[%j] : f32
      %6 = sub %5, %d : f32
      store %6, %f[%j] : f32
    }
  }
}

//! case pairs whose updates are contracted
//! allow reassociate contract
//! forms version{map1{contract.fused} map1{contract.fused}}
vyre.func @main(%x: f32[%n, 2], %f: read_write f32[%n, 2]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %i = %c0 to %n {
    %0 = add %i, %c1 : index
    for %j = %0 to %n {
      %1 = load %x[%j, %c0] : f32
      %2 = load %x[%i, %c0] : f32
      %d = sub %1, %2 : f32
      %3 = load %x[%j, %c1] : f32
      %4 = load %x[%i, %c1] : f32
      %e = sub %3, %4 : f32
      %5 = mul %d, %e : f32
      %6 = load %f[%i, %c0] : f32
      %7 = add %6, %5 : f32
      store %7, %f[%i, %c0] : f32
      %8 = mul %e, %e : f32
      %9 = load %f[%i, %c1] : f32
      %10 = add %9, %8 : f32
      store %10, %f[%i, %c1] : f32
      %11 = mul %d, %e : f32
      %12 = load %f[%j, %c0] : f32
      %13 = sub %12, %11 : f32
      store %13, %f[%j, %c0] : f32
      %14 = mul %e, %e : f32
      %15 = load %f[%j, %c1] : f32
      %16 = sub %15, %14 : f32
      store %16, %f[%j, %c1] : f32
    }
  }
}

//! case a scratch row that every trip reuses
//! allow reassociate
//! forms pieces{map1{reduce.halving map1}}
vyre.func @main(%x: f32[%m, %n], %y: write f32[%m, %n]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %e = alloc [%n] : f32
  for %i = %c0 to %m {
    %total = for %j = %c0 to %n carry(%s = %f32_0 : f32) {
      %0 = load %x[%i, %j] : f32
      %1 = load %x[%i, %j] : f32
      %v = mul %0, %1 : f32
      store %v, %e[%j] : f32
      %2 = add %s, %v : f32
      yield %2 : f32
    }
    for %j = %c0 to %n {
      %3 = load %e[%j] : f32
      %4 = div %3, %total : f32
      store %4, %y[%i, %j] : f32
    }
  }
}

//! case a scratch row of the caller's, which keeps the last trip's values
//! forms pieces{map1{map1 map1}}
vyre.func @main(%x: f32[%m, %n], %e: read_write f32[%n], %y: write f32[%m, %n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      %0 = load %x[%i, %j] : f32
      %1 = load %x[%i, %j] : f32
      %2 = mul %0, %1 : f32
      store %2, %e[%j] : f32
    }
    for %j = %c0 to %n {
      %3 = sub %n, %c1 : index
      %4 = sub %3, %j : index
      %5 = load %e[%4] : f32
      store %5, %y[%i, %j] : f32
    }
  }
}

//! case attention with a row of scores allocated for each query
//! allow reassociate contract
//! forms pieces{map1{map1{contract.fused}} map2{contract.fused}}
vyre.func @main(%q: f32[%t, %d], %k: f32[%t, %d], %v: f32[%t, %d], %out: read_write f32[%t, %d]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %i = %c0 to %t {
    %0 = add %i, %c1 : index
    %s = alloc [%0] : f32
    %1 = add %i, %c1 : index
    for %j = %c0 to %1 {
      for %e = %c0 to %d {
        %2 = load %q[%i, %e] : f32
        %3 = load %k[%j, %e] : f32
        %4 = mul %2, %3 : f32
        %5 = load %s[%j] : f32
        %6 = add %5, %4 : f32
        store %6, %s[%j] : f32
      }
    }
    %7 = add %i, %c1 : index
    for %j = %c0 to %7 {
      for %e = %c0 to %d {
        %8 = load %s[%j] : f32
        %9 = load %v[%j, %e] : f32
        %10 = mul %8, %9 : f32
        %11 = load %out[%i, %e] : f32
        %12 = add %11, %10 : f32
        store %12, %out[%i, %e] : f32
      }
    }
  }
}

//! case a costly weight before a row of sums
//! forms pieces{map2 map2{contract.sequential}}
vyre.func @main(%s: f32[%m, %k], %v: f32[%k, %n], %out: read_write f32[%m, %n]) {
  %c0 = const 0 : index
  for %i = %c0 to %m {
    for %j = %c0 to %k {
      %0 = load %s[%i, %j] : f32
      %1 = exp %0 : f32
      %2 = load %s[%i, %j] : f32
      %3 = tanh %2 : f32
      %w = div %1, %3 : f32
      for %e = %c0 to %n {
        %4 = load %v[%j, %e] : f32
        %5 = mul %w, %4 : f32
        %6 = load %out[%i, %e] : f32
        %7 = add %6, %5 : f32
        store %7, %out[%i, %e] : f32
      }
    }
  }
}

//! case local variables that are kept in memory
//! forms map2{contract.sequential}
vyre.func @main(%a: f32[%m, %k], %b: f32[%k, %n], %c: write f32[%m, %n]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %sum = alloc [] : f32
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      store %f32_0, %sum[] : f32
      for %p = %c0 to %k {
        %0 = load %a[%i, %p] : f32
        %1 = load %b[%p, %j] : f32
        %2 = mul %0, %1 : f32
        %3 = load %sum[] : f32
        %4 = add %3, %2 : f32
        store %4, %sum[] : f32
      }
      %5 = load %sum[] : f32
      store %5, %c[%i, %j] : f32
    }
  }
}

//! case k-means that assigns and sums in one loop
//! allow reassociate contract
//! forms map1{contract.sequential{contract.fused}} scatter.sequential version{map1{scatter.blocked}}
vyre.func @main(%n: index, %d: index, %k: index, %x: f32[?], %centers: f32[?], %sums: read_write f32[?], %counts: read_write i32[?]) {
  %c0 = const 0 : index
  %f32_inf = const inf : f32
  %f32_0 = const 0.0 : f32
  %i32_1 = const 1 : i32
  for %i = %c0 to %n {
    %least, %best = for %c = %c0 to %k carry(%l = %f32_inf : f32, %b = %c0 : index) {
      %dist = for %j = %c0 to %d carry(%s = %f32_0 : f32) {
        %0 = mul %i, %d : index
        %1 = add %0, %j : index
        %2 = load %x[%1] : f32
        %3 = mul %c, %d : index
        %4 = add %3, %j : index
        %5 = load %centers[%4] : f32
        %e = sub %2, %5 : f32
        %6 = mul %e, %e : f32
        %7 = add %s, %6 : f32
        yield %7 : f32
      }
      %closer = lt %dist, %l : f32
      %8 = select %closer, %dist, %l : f32
      %9 = select %closer, %c, %b : index
      yield %8, %9 : f32, index
    }
    %10 = load %counts[%best] : i32
    %11 = add %10, %i32_1 : i32
    store %11, %counts[%best] : i32
    for %j = %c0 to %d {
      %12 = mul %best, %d : index
      %13 = add %12, %j : index
      %14 = mul %i, %d : index
      %15 = add %14, %j : index
      %16 = load %x[%15] : f32
      %17 = load %sums[%13] : f32
      %18 = add %17, %16 : f32
      store %18, %sums[%13] : f32
    }
  }
}

//! case a covariance through a scratch row
//! allow reassociate contract
//! forms map3 pieces{map1{map2} map3{contract.fused}} map2{reduce.adjacent}
vyre.func @main(%x: f32[%n, %d], %mean: f32[%d], %c: read_write f32[%d, %d]) {
  %c0 = const 0 : index
  %e = alloc [%d] : f32
  for %s = %c0 to %n {
    for %a = %c0 to %d {
      %0 = load %x[%s, %a] : f32
      %1 = load %mean[%a] : f32
      %2 = sub %0, %1 : f32
      store %2, %e[%a] : f32
    }
    for %a = %c0 to %d {
      for %b = %c0 to %d {
        %3 = load %e[%a] : f32
        %4 = load %e[%b] : f32
        %5 = mul %3, %4 : f32
        %6 = load %c[%a, %b] : f32
        %7 = add %6, %5 : f32
        store %7, %c[%a, %b] : f32
      }
    }
  }
}

//! case two products of one matrix in one nest
//! allow reassociate contract
//! forms map1{reduce.halving} map1{contract.blocked.fused}
vyre.func @main(%a: f32[%m, %n], %x: f32[%n], %y: read_write f32[%n]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  for %i = %c0 to %m {
    %t = for %j = %c0 to %n carry(%s = %f32_0 : f32) {
      %0 = load %a[%i, %j] : f32
      %1 = load %x[%j] : f32
      %2 = mul %0, %1 : f32
      %3 = add %s, %2 : f32
      yield %3 : f32
    }
    for %j = %c0 to %n {
      %4 = load %a[%i, %j] : f32
      %5 = mul %4, %t : f32
      %6 = load %y[%j] : f32
      %7 = add %6, %5 : f32
      store %7, %y[%j] : f32
    }
  }
}

//! case the parallel part of a loop that sums floats in order
//! forms map1{reduce.halving} for
//! refused NeedsReassociate
vyre.func @main(%x: f32[%m, %n]) -> f32 {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %f32_minf = const -inf : f32
  %r = for %i = %c0 to %m carry(%s = %f32_0 : f32) {
    %most = for %j = %c0 to %n carry(%t = %f32_minf : f32) {
      %0 = load %x[%i, %j] : f32
      %1 = max %t, %0 : f32
      yield %1 : f32
    }
    %2 = add %s, %most : f32
    yield %2 : f32
  }
  return %r : f32
}

//! case a convolution
//! allow reassociate contract
//! forms map2{for{contract.fused}}
vyre.func @main(%x: f32[%m, %n], %w: f32[%p, %q], %y: read_write f32[%m, %n]) {
  %c0 = const 0 : index
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      for %a = %c0 to %p {
        for %b = %c0 to %q {
          %0 = add %i, %a : index
          %1 = add %j, %b : index
          %2 = load %x[%0, %1] : f32
          %3 = load %w[%a, %b] : f32
          %4 = mul %2, %3 : f32
          %5 = load %y[%i, %j] : f32
          %6 = add %5, %4 : f32
          store %6, %y[%i, %j] : f32
        }
      }
    }
  }
}

//! case differences from an element that is carried
//! forms map1
vyre.func @main(%x: f32[%n], %y: write f32[%n]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %e = for %i = %c0 to %n carry(%previous = %f32_0 : f32) {
    %v = load %x[%i] : f32
    %0 = sub %v, %previous : f32
    store %0, %y[%i] : f32
    yield %v : f32
  }
}

//! case a flattened scratch matrix
//! forms pieces{map1{map2 map2}}
vyre.func @main(%x: f32[%b, %m, %n], %y: write f32[%b, %n, %m]) {
  %c0 = const 0 : index
  %0 = mul %m, %n : index
  %t = alloc [%0] : f32
  for %g = %c0 to %b {
    for %i = %c0 to %m {
      for %j = %c0 to %n {
        %1 = load %x[%g, %i, %j] : f32
        %2 = mul %i, %n : index
        %3 = add %2, %j : index
        store %1, %t[%3] : f32
      }
    }
    for %j = %c0 to %n {
      for %i = %c0 to %m {
        %4 = mul %i, %n : index
        %5 = add %4, %j : index
        %6 = load %t[%5] : f32
        store %6, %y[%g, %j, %i] : f32
      }
    }
  }
}

//! case short sums and choices for each row
//! allow reassociate
//! forms map1
vyre.func @main(%x: f32[%n, 4], %y: write f32[%n, 3]) {
  %c0 = const 0 : index
  %c3 = const 3 : index
  %f32_1 = const 1.0 : f32
  %c4 = const 4 : index
  %f32_0 = const 0.0 : f32
  %c1 = const 1 : index
  %c2 = const 2 : index
  for %i = %c0 to %n {
    %three = for %j = %c0 to %c3 carry(%s = %f32_1 : f32) {
      %0 = load %x[%i, %j] : f32
      %1 = add %s, %0 : f32
      yield %1 : f32
    }
    %four = for %j = %c0 to %c4 carry(%s = %f32_1 : f32) {
      %2 = load %x[%i, %j] : f32
      %3 = add %s, %2 : f32
      yield %3 : f32
    }
    %top = for %j = %c0 to %c4 carry(%t = %f32_0 : f32) {
      %4 = load %x[%i, %j] : f32
      %5 = ge %4, %t : f32
      %6 = load %x[%i, %j] : f32
      %7 = select %5, %6, %t : f32
      yield %7 : f32
    }
    store %three, %y[%i, %c0] : f32
    store %four, %y[%i, %c1] : f32
    store %top, %y[%i, %c2] : f32
  }
}

//! case column sums weighted by what the same trip stored
//! allow reassociate contract
//! forms map1{reduce.halving} map1{contract.blocked.fused}
vyre.func @main(%a: f32[%m, %n], %x: f32[%n], %y: read_write f32[%n], %t: read_write f32[%m]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  for %i = %c0 to %m {
    store %f32_0, %t[%i] : f32
    for %j = %c0 to %n {
      %0 = load %a[%i, %j] : f32
      %1 = load %x[%j] : f32
      %2 = mul %0, %1 : f32
      %3 = load %t[%i] : f32
      %4 = add %3, %2 : f32
      store %4, %t[%i] : f32
    }
    for %j = %c0 to %n {
      %5 = load %a[%i, %j] : f32
      %6 = load %t[%i] : f32
      %7 = mul %5, %6 : f32
      %8 = load %y[%j] : f32
      %9 = add %8, %7 : f32
      store %9, %y[%j] : f32
    }
  }
}

//! case an argmax over two loops
//! forms reduce.adjacent{reduce.adjacent}
vyre.func @main(%x: f32[%m, %n], %first: f32) -> (f32, index, index) {
  %c0 = const 0 : index
  %none = const -1 : index
  %top, %r, %c = for %i = %c0 to %m carry(%a = %first : f32, %b = %none : index, %d = %none : index) {
    %0, %1, %2 = for %j = %c0 to %n carry(%best = %a : f32, %row = %b : index, %column = %d : index) {
      %v = load %x[%i, %j] : f32
      %wins = gt %v, %best : f32
      %3 = select %wins, %v, %best : f32
      %4 = select %wins, %i, %row : index
      %5 = select %wins, %j, %column : index
      yield %3, %4, %5 : f32, index, index
    }
    yield %0, %1, %2 : f32, index, index
  }
  return %top, %r, %c : f32, index, index
}

//! case the last least element of a triangle, whose rows may be empty
//! forms reduce.adjacent{contract.sequential}
vyre.func @main(%x: i32[%m, %n], %first: i32) -> (i32, index, index) {
  %c0 = const 0 : index
  %none = const -1 : index
  %top, %r, %c = for %i = %c0 to %m carry(%a = %first : i32, %b = %none : index, %d = %none : index) {
    %0, %1, %2 = for %j = %i to %n carry(%best = %a : i32, %row = %b : index, %column = %d : index) {
      %v = load %x[%i, %j] : i32
      %wins = le %v, %best : i32
      %3 = select %wins, %v, %best : i32
      %4 = select %wins, %i, %row : index
      %5 = select %wins, %j, %column : index
      yield %3, %4, %5 : i32, index, index
    }
    yield %0, %1, %2 : i32, index, index
  }
  return %top, %r, %c : i32, index, index
}

//! case an argmax over two loops that starts again at a NaN
//! forms reduce.adjacent{contract.sequential}
vyre.func @main(%x: f32[%m, %n], %first: f32) -> (f32, index, index) {
  %c0 = const 0 : index
  %none = const -1 : index
  %top, %r, %c = for %i = %c0 to %m carry(%a = %first : f32, %b = %none : index, %d = %none : index) {
    %0, %1, %2 = for %j = %i to %n carry(%best = %a : f32, %row = %b : index, %column = %d : index) {
      %v = load %x[%i, %j] : f32
      %loses = le %v, %best : f32
      %wins = not %loses : bool
      %3 = select %wins, %v, %best : f32
      %4 = select %wins, %i, %row : index
      %5 = select %wins, %j, %column : index
      yield %3, %4, %5 : f32, index, index
    }
    yield %0, %1, %2 : f32, index, index
  }
  return %top, %r, %c : f32, index, index
}

//! case flattened u32 indices
//! forms version{map2}
vyre.func @main(%sizes: u32[%height], %x: f32[?], %y: write f32[?]) {
  %c0 = const 0 : index
  %most = const 9 : u32
  %size = load %sizes[%c0] : u32
  %n = min %size, %most : u32
  %width = cast %n : u32 to index
  for %i = %c0 to %height {
    for %j = %c0 to %width {
      %0 = cast %i : index to u32
      %1 = mul %0, %n : u32
      %2 = cast %j : index to u32
      %3 = add %1, %2 : u32
      %at = cast %3 : u32 to index
      %v = load %x[%j] : f32
      store %v, %y[%at] : f32
    }
  }
}

//! case flattened i32 indices that are extended as unsigned
//! forms version{map2}
vyre.func @main(%m: i32, %n: i32, %x: f32[?], %y: write f32[?]) {
  %c0 = const 0 : index
  %height = cast %m : i32 to index
  %width = cast %n : i32 to index
  for %i = %c0 to %height {
    for %j = %c0 to %width {
      %0 = cast %i : index to i32
      %1 = mul %0, %n : i32
      %2 = cast %j : index to i32
      %3 = add %1, %2 : i32
      %4 = bitcast %3 : i32 to u32
      %at = cast %4 : u32 to index
      %v = load %x[%j] : f32
      store %v, %y[%at] : f32
    }
  }
}

//! case a u32 hash, which wraps by design and so is not tested
//! forms map1
vyre.func @main(%table: f32[7], %y: write f32[%n]) {
  %c0 = const 0 : index
  %scale = const 1103515245 : u32
  %size = const 7 : u32
  for %i = %c0 to %n {
    %0 = cast %i : index to u32
    %1 = mul %0, %scale : u32
    %2 = rem %1, %size : u32
    %at = cast %2 : u32 to index
    %v = load %table[%at] : f32
    store %v, %y[%i] : f32
  }
}

//! case halves of each head in place, which need no test of the sizes
//! forms map3
vyre.func @main(%x: read_write f32[%m, 12]) {
  %c0 = const 0 : index
  %c2 = const 2 : index
  %c3 = const 3 : index
  %c4 = const 4 : index
  for %t = %c0 to %m {
    for %h = %c0 to %c3 {
      for %d = %c0 to %c2 {
        %0 = mul %h, %c4 : index
        %low = add %0, %d : index
        %high = add %low, %c2 : index
        %u = load %x[%t, %low] : f32
        %v = load %x[%t, %high] : f32
        store %v, %x[%t, %low] : f32
        store %u, %x[%t, %high] : f32
      }
    }
  }
}
