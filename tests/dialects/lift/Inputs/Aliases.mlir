// Each `main` gives two names to one buffer, or many positions to one element,
// or passes a view that drops stores. No sum rounds, so `reassociate` must keep
// its bytes. LiftTest.cpp explains the notation.

//! case a term from a parameter that the nest writes by another name
//! allow reassociate
vyre.func @f(%a: read_write f32[?], %b: read_write f32[?], %y: read_write f32[%n]) {
  %c0 = const 0 : index
  %c4 = const 4 : index
  %one = const 1.0 : f32
  for %i = %c0 to %n {
    %v = load %b[%i] : f32
    store %one, %a[%i] : f32
    for %k = %c0 to %c4 {
      %old = load %y[%k] : f32
      %new = add %old, %v : f32
      store %new, %y[%k] : f32
    }
  }
}
vyre.func @main(%y: read_write f32[%n]) {
  %t = alloc [%n] : f32
  call @f(%t, %t, %y) : (f32[?], f32[?], f32[?])
}

//! case a term from a result that the nest writes by another name
//! allow reassociate
vyre.func @twice(%n: index) -> (f32[?], f32[?]) {
  %t = alloc [%n] : f32
  return %t, %t : f32[?], f32[?]
}
vyre.func @main(%y: read_write f32[%n]) {
  %c0 = const 0 : index
  %c4 = const 4 : index
  %one = const 1.0 : f32
  %a, %b = call @twice(%n) : (index) -> (f32[?], f32[?])
  for %i = %c0 to %n {
    %v = load %b[%i] : f32
    store %one, %a[%i] : f32
    for %k = %c0 to %c4 {
      %old = load %y[%k] : f32
      %new = add %old, %v : f32
      store %new, %y[%k] : f32
    }
  }
}

//! case an index that changes between the load and the store
//! allow reassociate
vyre.func @f(%a: read_write f32[?], %b: read_write f32[?], %y: read_write f32[%n]) {
  %c0 = const 0 : index
  %one = const 1.0 : f32
  for %i = %c0 to %n {
    %f = load %b[%i] : f32
    %k = cast %f : f32 to index
    %old = load %y[%k] : f32
    %new = add %old, %one : f32
    store %one, %a[%i] : f32
    %g = load %b[%i] : f32
    %l = cast %g : f32 to index
    store %new, %y[%l] : f32
  }
}
vyre.func @main(%y: read_write f32[%n]) {
  %t = alloc [%n] : f32
  call @f(%t, %t, %y) : (f32[?], f32[?], f32[?])
}

//! case a running sum of a result that the loop writes by another name
//! allow reassociate
vyre.func @twice(%n: index) -> (f32[?], f32[?]) {
  %t = alloc [%n] : f32
  return %t, %t : f32[?], f32[?]
}
vyre.func @main(%y: read_write f32[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %one = const 1.0 : f32
  %z = const 0.0 : f32
  %a, %b = call @twice(%n) : (index) -> (f32[?], f32[?])
  %s = for %i = %c0 to %n carry(%t = %z : f32) {
    %v = load %b[%i] : f32
    %j = add %i, %c1 : index
    store %one, %a[%j] : f32
    %u = add %t, %v : f32
    store %u, %y[%i] : f32
    yield %u : f32
  }
}

//! case a previous element that is written by another name
//! allow reassociate
vyre.func @twice(%n: index) -> (f32[?], f32[?]) {
  %t = alloc [%n] : f32
  return %t, %t : f32[?], f32[?]
}
vyre.func @main(%y: read_write f32[%n]) {
  %c1 = const 1 : index
  %c4 = const 4 : index
  %one = const 1.0 : f32
  %a, %b = call @twice(%n) : (index) -> (f32[?], f32[?])
  for %i = %c1 to %n {
    %j = sub %i, %c1 : index
    %v = load %b[%j] : f32
    %u = add %v, %one : f32
    store %u, %b[%i] : f32
    %x = load %b[%i] : f32
    %xx = add %x, %one : f32
    store %xx, %a[%i] : f32
  }
  %r = load %b[%c4] : f32
  store %r, %y[%c1] : f32
}

//! case an index that changes through another position of a broadcast
//! allow reassociate
vyre.func @f(%b: read_write f32[?], %y: read_write f32[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %one = const 1.0 : f32
  for %i = %c0 to %n {
    %f = load %b[%c0] : f32
    %k = cast %f : f32 to index
    %old = load %y[%k] : f32
    %new = add %old, %one : f32
    %next = cast %i : index to f32
    store %next, %b[%c1] : f32
    %g = load %b[%c0] : f32
    %l = cast %g : f32 to index
    store %new, %y[%l] : f32
  }
}
vyre.func @main(%y: read_write f32[%n]) {
  %t = alloc [] : f32
  %b = broadcast %t axes [] sizes [%n] : f32[]
  call @f(%b, %y) : (f32[?], f32[?])
}

//! case a sum into a parameter that repeats
//! allow reassociate
vyre.func @f(%bins: read_write f32[%n]) {
  %c0 = const 0 : index
  %c4 = const 4 : index
  %one = const 1.0 : f32
  for %i = %c0 to %n {
    %k = rem %i, %c4 : index
    %f = cast %k : index to f32
    %bin = cast %f : f32 to index
    %old = load %bins[%bin] : f32
    %new = add %old, %one : f32
    store %new, %bins[%bin] : f32
  }
}
vyre.func @main(%y: read_write f32[%n]) {
  %zero = const 0 : index
  %bins = slice %y offsets [%zero] sizes [%n] steps [%zero] : f32[?]
  call @f(%bins) : (f32[?])
}

//! case a histogram whose bins are one element
//! allow reassociate
vyre.func @main(%y: read_write f32[%n]) {
  %zero = const 0 : index
  %bins = slice %y offsets [%zero] sizes [%n] steps [%zero] : f32[?]
  %c0 = const 0 : index
  %c4 = const 4 : index
  %one = const 1.0 : f32
  for %i = %c0 to %n {
    %k = rem %i, %c4 : index
    %f = cast %k : index to f32
    %bin = cast %f : f32 to index
    %old = load %bins[%bin] : f32
    %new = add %old, %one : f32
    store %new, %bins[%bin] : f32
  }
}

//! case a running total in a parameter that drops its stores
//! allow reassociate
vyre.func @f(%s: read_write f32[], %y: write f32[%n]) {
  %c0 = const 0 : index
  %one = const 1.0 : f32
  for %i = %c0 to %n {
    %old = load %s[] : f32
    %new = add %old, %one : f32
    store %new, %s[] : f32
    store %new, %y[%i] : f32
  }
}
vyre.func @main(%y: write f32[%n]) {
  %t = alloc [%n] : f32
  %s = pick %t[%n] : f32[?]
  call @f(%s, %y) : (f32[], f32[?])
}

//! case a previous element of a parameter that drops its first stores
//! allow reassociate
vyre.func @f(%y: read_write f32[%n]) {
  %c1 = const 1 : index
  %one = const 1.0 : f32
  for %i = %c1 to %n {
    %j = sub %i, %c1 : index
    %old = load %y[%j] : f32
    %new = add %old, %one : f32
    store %new, %y[%i] : f32
  }
}
vyre.func @pass(%y: read_write f32[?]) {
  call @f(%y) : (f32[?])
}
vyre.func @main(%y: read_write f32[%n]) {
  %at = const -3 : index
  %padded = slice %y offsets [%at] sizes [%n] : f32[?]
  call @pass(%padded) : (f32[?])
}
