// Loops that must stay serial. LiftTest.cpp explains the notation.

//! case a shift in place
//! forms for
//! refused InPlaceUpdate
vyre.func @main(%y: read_write f32[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %i = %c0 to %n {
    %0 = add %i, %c1 : index
    %1 = load %y[%0] : f32
    store %1, %y[%i] : f32
  }
}

//! case a recurrence
//! forms for
//! refused CarriedDependence
vyre.func @main(%y: read_write f32[%n]) {
  %c2 = const 2 : index
  %c1 = const 1 : index
  for %i = %c2 to %n {
    %0 = sub %i, %c1 : index
    %1 = load %y[%0] : f32
    %2 = sub %i, %c2 : index
    %3 = load %y[%2] : f32
    %4 = mul %1, %3 : f32
    store %4, %y[%i] : f32
  }
}

//! case a shift that only a run knows
//! forms for
//! refused CarriedDependence
vyre.func @main(%y: read_write f32[%n], %by: index) {
  %c0 = const 0 : index
  for %i = %c0 to %n {
    %0 = load %y[%i] : f32
    %1 = add %i, %by : index
    store %0, %y[%1] : f32
  }
}

//! case rows that overlap by one element
//! forms for{map1}
//! refused RepeatedWrite
vyre.func @main(%m: index, %n: index, %x: f32[?], %y: write f32[?]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %i = %c0 to %m {
    %0 = add %n, %c1 : index
    for %j = %c0 to %0 {
      %1 = load %x[%i] : f32
      %2 = mul %i, %n : index
      %3 = add %2, %j : index
      store %1, %y[%3] : f32
    }
  }
}

//! case a stride that wraps
//! forms for
//! refused CarriedDependence
vyre.func @main(%y: read_write i32[%n], %x: i32[%n]) {
  %c0 = const 0 : index
  %cm9223372036854775808 = const -9223372036854775808 : index
  %i32_1 = const 1 : i32
  for %i = %c0 to %n {
    %at = mul %i, %cm9223372036854775808 : index
    %0 = load %y[%at] : i32
    %1 = load %x[%i] : i32
    %2 = mul %0, %1 : i32
    %3 = add %2, %i32_1 : i32
    store %3, %y[%at] : i32
  }
}

//! case positions from data
//! forms for
//! refused UnknownIndex
vyre.func @main(%x: f32[%n], %to: index[%n], %y: write f32[?]) {
  %c0 = const 0 : index
  for %i = %c0 to %n {
    %0 = load %x[%i] : f32
    %1 = load %to[%i] : index
    store %0, %y[%1] : f32
  }
}

//! case a scratch row that a trip reads before it writes
//! forms version{for{map1 map1}}
//! refused CarriedDependence
vyre.func @main(%x: f32[%m, %n], %y: write f32[%m, %n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %e = alloc [%n] : f32
  for %i = %c0 to %m {
    %0 = sub %n, %c1 : index
    for %j = %c0 to %0 {
      %1 = load %x[%i, %j] : f32
      %2 = sub %n, %c1 : index
      %3 = load %e[%2] : f32
      %4 = add %1, %3 : f32
      store %4, %e[%j] : f32
    }
    for %j = %c0 to %n {
      %5 = load %x[%i, %j] : f32
      %6 = load %e[%j] : f32
      %7 = mul %6, %5 : f32
      store %7, %e[%j] : f32
      %8 = load %e[%j] : f32
      store %8, %y[%i, %j] : f32
    }
  }
}

//! case a linear recurrence
//! allow reassociate
//! forms for
//! refused CarriedValue
vyre.func @main(%x: f32[%n]) -> f32 {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %f32_1 = const 1.0 : f32
  %r = for %i = %c0 to %n carry(%s = %f32_0 : f32) {
    %0 = load %x[%i] : f32
    %1 = mul %s, %0 : f32
    %2 = add %1, %f32_1 : f32
    yield %2 : f32
  }
  return %r : f32
}

//! case a float sum with no permission
//! forms for
//! refused NeedsReassociate
vyre.func @main(%x: f32[%n]) -> f32 {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %r = for %i = %c0 to %n carry(%s = %f32_0 : f32) {
    %0 = load %x[%i] : f32
    %1 = add %s, %0 : f32
    yield %1 : f32
  }
  return %r : f32
}

//! case a float histogram with no permission
//! forms scatter.sequential
//! refused NeedsReassociate
vyre.func @main(%x: f32[%n], %to: index[%n], %y: read_write f32[?]) {
  %c0 = const 0 : index
  for %i = %c0 to %n {
    %0 = load %to[%i] : index
    %1 = load %x[%i] : f32
    %2 = load %y[%0] : f32
    %3 = add %2, %1 : f32
    store %3, %y[%0] : f32
  }
}

//! case a float product
//! allow reassociate
//! forms for
//! refused NotAssociative
vyre.func @main(%x: f32[%n]) -> f32 {
  %c0 = const 0 : index
  %f32_1 = const 1.0 : f32
  %r = for %i = %c0 to %n carry(%s = %f32_1 : f32) {
    %0 = load %x[%i] : f32
    %1 = mul %s, %0 : f32
    yield %1 : f32
  }
  return %r : f32
}

//! case a search
//! forms while
//! refused UncountedLoop
vyre.func @main(%x: f32[%n], %from: index) -> index {
  %f32_0 = const 0.0 : f32
  %c1 = const 1 : index
  %end = while (%i = %from : index) {
    %0 = load %x[%i] : f32
    %more = gt %0, %f32_0 : f32
    condition %more, %i : index
  } do (%j : index) {
    %1 = add %j, %c1 : index
    yield %1 : index
  }
  return %end : index
}

//! case a buffer whose size is data
//! forms for
//! refused UnboundedAllocation
vyre.func @main(%sizes: index[%n], %y: write f32[%n]) {
  %c0 = const 0 : index
  %f32_1 = const 1.0 : f32
  %c2 = const 2 : index
  for %i = %c0 to %n {
    %0 = load %sizes[%i] : index
    %t = alloc [%0] : f32
    store %f32_1, %t[%i] : f32
    %1 = load %t[%c2] : f32
    store %1, %y[%i] : f32
  }
}

//! case a launch in a loop
//! forms for{dispatch}
//! refused SerialOp
vyre.func @main(%y: write index[%n]) {
  %c0 = const 0 : index
  for %i = %c0 to %n {
    dispatch (%g) in (%n) local (%l) in (1) {
      store %i, %y[%g] : index
    }
  }
}

//! case an argmax over two loops whose best so far is stored for each row
//! forms for{reduce.adjacent} map1
//! refused CarriedValue
vyre.func @main(%x: i32[%m, %n], %y: write index[%m]) {
  %c0 = const 0 : index
  %least = const 0 : i32
  %top, %at = for %i = %c0 to %m carry(%a = %least : i32, %b = %c0 : index) {
    %0, %1 = for %j = %c0 to %n carry(%best = %a : i32, %column = %b : index) {
      %v = load %x[%i, %j] : i32
      %wins = gt %v, %best : i32
      %2 = select %wins, %v, %best : i32
      %3 = select %wins, %j, %column : index
      yield %2, %3 : i32, index
    }
    store %1, %y[%i] : index
    yield %0, %1 : i32, index
  }
}

//! case a histogram whose bins are one element
//! forms for
//! refused CarriedDependence
vyre.func @main(%y: read_write i32[%k], %rows: index) {
  %c0 = const 0 : index
  %one = const 1 : i32
  %first = pick %y[%c0] : i32[?]
  %bins = broadcast %first axes [] sizes [%k] : i32[]
  for %i = %c0 to %rows {
    %bin = rem %i, %k : index
    %old = load %bins[%bin] : i32
    %new = add %old, %one : i32
    store %new, %bins[%bin] : i32
  }
}

//! case scatters whose positions are one element
//! forms for{scatter.sequential}
//! refused CarriedDependence
vyre.func @main(%y: read_write i32[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %one = const 1 : i32
  %stuck = slice %y offsets [%c0] sizes [%n] steps [%c0] : i32[?]
  for %i = %c0 to %n {
    scatter sequential (%j) in (%c1) into(%stuck : i32[?]) {
      yield %i, %one : index, i32
    } combine (%a, %b) {
      %sum = add %a, %b : i32
      yield %sum : i32
    }
  }
}

//! case scatters whose destinations overlap between trips
//! forms for{scatter.sequential}
//! refused CarriedDependence
vyre.func @main(%y: read_write i32[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %one = const 1 : i32
  %later = slice %y offsets [%c1] sizes [%n] : i32[?]
  for %i = %c0 to %n {
    scatter sequential (%j) in (%c1) into(%y, %later : i32[?], i32[?]) {
      yield %i, %one, %one : index, i32, i32
    } combine (%a, %b, %c, %d) {
      %left = add %a, %c : i32
      %right = xor %b, %d : i32
      yield %left, %right : i32, i32
    }
  }
}
