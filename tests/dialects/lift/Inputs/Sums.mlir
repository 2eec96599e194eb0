// Each `main` must give, with its permissions, the bytes that `expected` gives
// with none. LiftTest.cpp explains the notation.

//! case a guarded difference beside a store, in memory
//! allow reassociate contract
vyre.func @main(%x: f32[%rows], %y: read_write f32[%rows], %total: read_write f32[1]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  for %i = %c0 to %rows {
    %0 = load %y[%i] : f32
    %1 = load %x[%i] : f32
    %v = mul %0, %1 : f32
    store %v, %y[%i] : f32
    %2 = gt %v, %f32_0 : f32
    if %2 {
      %3 = load %total[%c0] : f32
      %4 = sub %3, %v : f32
      store %4, %total[%c0] : f32
    }
  }
}
vyre.func @expected(%x: f32[%rows], %y: read_write f32[%rows], %total: read_write f32[1]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %f32_m0_0 = const -0.0 : f32
  %old = load %total[%c0] : f32
  %sum = reduce halving (%i) in (%rows) init(%old : f32) {
    %0 = load %y[%i] : f32
    %1 = load %x[%i] : f32
    %v = mul %0, %1 : f32
    store %v, %y[%i] : f32
    %2 = gt %v, %f32_0 : f32
    %3 = neg %v : f32
    %4 = select %2, %3, %f32_m0_0 : f32
    yield %4 : f32
  } combine (%a, %b) {
    %5 = add %a, %b : f32
    yield %5 : f32
  }
  store %sum, %total[%c0] : f32
}

//! case a sum in a loop that cannot be lifted
//! allow reassociate
vyre.func @main(%x: f32[%rows]) -> f32 {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %f32_1 = const 1.0 : f32
  %f32_2 = const 2.0 : f32
  %last, %sum = for %i = %c0 to %rows carry(%state = %f32_0 : f32, %s = %f32_1 : f32) {
    %0 = div %state, %f32_2 : f32
    %1 = load %x[%i] : f32
    %next = sub %0, %1 : f32
    %2 = add %s, %next : f32
    yield %next, %2 : f32, f32
  }
  return %sum : f32
}
vyre.func @expected(%x: f32[%rows]) -> f32 {
  %f32_1 = const 1.0 : f32
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %f32_2 = const 2.0 : f32
  %states = alloc [%rows] : f32
  store %f32_1, %states[%c0] : f32
  %last = for %i = %c0 to %rows carry(%state = %f32_0 : f32) {
    %0 = div %state, %f32_2 : f32
    %1 = load %x[%i] : f32
    %next = sub %0, %1 : f32
    store %next, %states[%i] : f32
    yield %next : f32
  }
  %sum = reduce halving (%i) in (%rows) init(%f32_1 : f32) {
    %2 = load %states[%i] : f32
    yield %2 : f32
  } combine (%a, %b) {
    %3 = add %a, %b : f32
    yield %3 : f32
  }
  return %sum : f32
}

//! case a running sum that reads the element before
//! allow reassociate
vyre.func @main(%x: f32[%rows], %y: read_write f32[?]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %i = %c0 to %rows {
    %0 = load %y[%i] : f32
    %1 = load %x[%i] : f32
    %2 = add %0, %1 : f32
    %3 = add %i, %c1 : index
    store %2, %y[%3] : f32
  }
}
vyre.func @expected(%x: f32[%rows], %y: read_write f32[?]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %first = load %y[%c0] : f32
  scan (%i) in (%rows) {
    %0 = load %x[%i] : f32
    yield %0 : f32
  } combine (%a, %b) {
    %1 = add %a, %b : f32
    yield %1 : f32
  } then (%i, %prefix) {
    %2 = add %first, %prefix : f32
    %3 = add %i, %c1 : index
    store %2, %y[%3] : f32
  }
}

//! case column sums
//! allow reassociate
vyre.func @main(%x: f32[%rows, %d], %y: read_write f32[%d]) {
  %c0 = const 0 : index
  for %i = %c0 to %rows {
    for %j = %c0 to %d {
      %0 = load %x[%i, %j] : f32
      %1 = load %y[%j] : f32
      %2 = add %1, %0 : f32
      store %2, %y[%j] : f32
    }
  }
}
vyre.func @expected(%x: f32[%rows, %d], %y: read_write f32[%d]) {
  %c0 = const 0 : index
  for %j = %c0 to %d {
    %old = load %y[%j] : f32
    %sum = contract blocked (%i) in (%rows) init(%old : f32) {
      %0 = load %x[%i, %j] : f32
      yield %0 : f32
    } combine (%a, %b) {
      %1 = add %a, %b : f32
      yield %1 : f32
    }
    store %sum, %y[%j] : f32
  }
}

//! case a triangle of a Gram matrix, through a scratch row
//! allow reassociate contract
vyre.func @main(%x: f32[%rows, %d], %c: read_write f32[%d, %d]) {
  %c0 = const 0 : index
  %f32_3 = const 3.0 : f32
  %c1 = const 1 : index
  %e = alloc [%d] : f32
  for %s = %c0 to %rows {
    for %a = %c0 to %d {
      %0 = load %x[%s, %a] : f32
      %1 = div %0, %f32_3 : f32
      store %1, %e[%a] : f32
    }
    for %a = %c0 to %d {
      %2 = add %a, %c1 : index
      for %b = %c0 to %2 {
        %3 = load %e[%a] : f32
        %4 = load %e[%b] : f32
        %5 = mul %3, %4 : f32
        %6 = load %c[%a, %b] : f32
        %7 = sub %6, %5 : f32
        store %7, %c[%a, %b] : f32
      }
    }
  }
}
vyre.func @expected(%x: f32[%rows, %d], %c: read_write f32[%d, %d]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %f32_3 = const 3.0 : f32
  for %a = %c0 to %d {
    %0 = add %a, %c1 : index
    for %b = %c0 to %0 {
      %old = load %c[%a, %b] : f32
      %sum = contract blocked (%s) in (%rows) init(%old : f32) {
        %1 = load %x[%s, %a] : f32
        %2 = div %1, %f32_3 : f32
        %3 = neg %2 : f32
        %4 = load %x[%s, %b] : f32
        %5 = div %4, %f32_3 : f32
        yield %3, %5 : f32, f32
      } fused
      store %sum, %c[%a, %b] : f32
    }
  }
}

//! case sums of rows into elements that data chooses
//! allow reassociate contract
vyre.func @main(%x: f32[%rows, %d], %to: index[%rows], %y: read_write f32[?, %d]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  for %i = %c0 to %rows {
    %0 = load %to[%i] : index
    %1 = ne %0, %c1 : index
    if %1 {
      for %j = %c0 to %d {
        %2 = load %to[%i] : index
        %3 = load %x[%i, %j] : f32
        %4 = load %x[%i, %j] : f32
        %5 = mul %3, %4 : f32
        %6 = load %y[%2, %j] : f32
        %7 = add %6, %5 : f32
        store %7, %y[%2, %j] : f32
      }
    }
  }
}
vyre.func @expected(%x: f32[%rows, %d], %to: index[%rows], %y: read_write f32[?, %d]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %cm1 = const -1 : index
  for %j = %c0 to %d {
    scatter blocked (%i) in (%rows) into(%y : f32[?, ?]) {
      %0 = load %to[%i] : index
      %1 = ne %0, %c1 : index
      %2 = load %to[%i] : index
      %3 = select %1, %2, %cm1 : index
      %4 = load %x[%i, %j] : f32
      %5 = load %x[%i, %j] : f32
      %6 = mul %4, %5 : f32
      yield %3, %j, %6 : index, index, f32
    } combine (%a, %b) {
      %7 = add %a, %b : f32
      yield %7 : f32
    }
  }
}

//! case a matrix product with the sum outermost
//! allow reassociate contract
vyre.func @main(%a: f32[%m, %rows], %b: f32[%rows, %n], %c: read_write f32[%m, %n]) {
  %c0 = const 0 : index
  for %p = %c0 to %rows {
    for %i = %c0 to %m {
      for %j = %c0 to %n {
        %0 = load %a[%i, %p] : f32
        %1 = load %b[%p, %j] : f32
        %2 = mul %0, %1 : f32
        %3 = load %c[%i, %j] : f32
        %4 = add %3, %2 : f32
        store %4, %c[%i, %j] : f32
      }
    }
  }
}
vyre.func @expected(%a: f32[%m, %rows], %b: f32[%rows, %n], %c: read_write f32[%m, %n]) {
  %c0 = const 0 : index
  for %p = %c0 to %rows {
    for %i = %c0 to %m {
      for %j = %c0 to %n {
        %0 = load %a[%i, %p] : f32
        %1 = load %b[%p, %j] : f32
        %2 = load %c[%i, %j] : f32
        %3 = fma %0, %1, %2 : f32
        store %3, %c[%i, %j] : f32
      }
    }
  }
}

//! case sums over an array of structures
//! allow reassociate contract
vyre.func @main(%p: f32[%rows, 2], %at: f32[%n], %f: write f32[%n, 2]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %c1 = const 1 : index
  for %i = %c0 to %n {
    %fx, %fy = for %j = %c0 to %rows carry(%u = %f32_0 : f32, %v = %f32_0 : f32) {
      %0 = load %p[%j, %c0] : f32
      %1 = load %at[%i] : f32
      %2 = mul %0, %1 : f32
      %3 = add %u, %2 : f32
      %4 = load %p[%j, %c1] : f32
      %5 = add %v, %4 : f32
      yield %3, %5 : f32, f32
    }
    store %fx, %f[%i, %c0] : f32
    store %fy, %f[%i, %c1] : f32
  }
}
vyre.func @expected(%p: f32[%rows, 2], %at: f32[%n], %f: write f32[%n, 2]) {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : f32
  %c1 = const 1 : index
  %f32_1 = const 1.0 : f32
  for %i = %c0 to %n {
    store %f32_0, %f[%i, %c0] : f32
    %fx, %fy = contract blocked (%j) in (%rows) init(%f32_0, %f32_0 : f32, f32) {
      %0 = load %p[%j, %c0] : f32
      %1 = load %at[%i] : f32
      %2 = load %p[%j, %c1] : f32
      yield %0, %1, %2, %f32_1 : f32, f32, f32, f32
    } fused
    store %fx, %f[%i, %c0] : f32
    store %fy, %f[%i, %c1] : f32
  }
}

//! case a group-by whose counter, key and temporaries are all variables
//! allow reassociate contract
vyre.func @main(%keys: index[%rows], %x: f32[%rows], %y: read_write f32[4]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %counter = alloc [] : index
  %key = alloc [%c1] : index
  %next = alloc [] : f32
  while () {
    %i = load %counter[] : index
    %more = lt %i, %rows : index
    condition %more
  } do () {
    %i = load %counter[] : index
    %0 = load %keys[%i] : index
    store %0, %key[%c0] : index
    %term = load %x[%i] : f32
    %1 = load %y[%0] : f32
    %2 = add %1, %term : f32
    store %2, %next[] : f32
    %3 = load %key[%c0] : index
    %sum = load %next[] : f32
    store %sum, %y[%3] : f32
    %4 = add %i, %c1 : index
    store %4, %counter[] : index
  }
}
vyre.func @expected(%keys: index[%rows], %x: f32[%rows], %y: read_write f32[4]) {
  scatter blocked (%i) in (%rows) into(%y : f32[?]) {
    %0 = load %keys[%i] : index
    %term = load %x[%i] : f32
    yield %0, %term : index, f32
  } combine (%a, %b) {
    %0 = add %a, %b : f32
    yield %0 : f32
  }
}

//! case a product that passes through a variable is not contracted
//! allow reassociate contract
vyre.func @main(%x: f32[%rows], %y: read_write f32[%rows]) {
  %c0 = const 0 : index
  %square = alloc [] : f32
  for %i = %c0 to %rows {
    %0 = load %x[%i] : f32
    %1 = mul %0, %0 : f32
    store %1, %square[] : f32
    %2 = load %square[] : f32
    %3 = add %2, %0 : f32
    store %3, %y[%i] : f32
  }
}
vyre.func @expected(%x: f32[%rows], %y: read_write f32[%rows]) {
  map (%i) in (%rows) {
    %0 = load %x[%i] : f32
    %1 = mul %0, %0 : f32
    %2 = add %1, %0 : f32
    store %2, %y[%i] : f32
  }
}
