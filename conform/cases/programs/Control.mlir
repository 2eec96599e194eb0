// Loops, branches and calls. A backend may run one on the host, in a serial
// kernel or in a lane, so each stands both at the top and in a `map`.

//! case for
//! covers for yield
//! run n=9 lower=0|-5|7 upper=7|20 step=1|3|0|-1
//! run n=9 lower=9223372036854775800 upper=max step=1|5|max
//! run n=9 lower=min upper=max step=4611686018427387904|max
//! run n=9 lower=max upper=min step=1
vyre.func @main(%lower: index, %upper: index, %step: index, %seed: u32,
                %out: write u32[%n]) -> u32 {
  map (%i) in (%n) {
    %last = sub %upper, %i : index
    %end = min %last, %upper : index
    %r = call @walk(%lower, %end, %step, %seed) : (index, index, index, u32) -> u32
    store %r, %out[%i] : u32
  }
  %r = call @walk(%lower, %upper, %step, %seed) : (index, index, index, u32) -> u32
  return %r : u32
}
// The carried values change places on each trip.
vyre.func @walk(%lower: index, %upper: index, %step: index, %seed: u32) -> u32 {
  %one = const 1 : u32
  %r:3 = for %k = %lower to %upper step %step carry(%a = %seed : u32, %b = %one : u32, %h = %one : u32) {
    %low = cast %k : index to u32
    %m = call @mix(%h, %low) : (u32, u32) -> u32
    %next = add %m, %a : u32
    yield %b, %a, %next : u32, u32, u32
  }
  %s = call @mix(%r#0, %r#2) : (u32, u32) -> u32
  return %s : u32
}

//! case bounds-are-read-once
//! covers for
//! run n=12 bound=[5] -> result0=5
vyre.func @main(%bound: read_write index[], %out: write index[%n]) -> index {
  %zero = const 0 : index
  %one = const 1 : index
  %end = load %bound[] : index
  %trips = for %i = %zero to %end carry(%count = %zero : index) {
    %old = load %bound[] : index
    %new = add %old, %one : index
    store %new, %bound[] : index
    store %old, %out[%i] : index
    %next = add %count, %one : index
    yield %next : index
  }
  return %trips : index
}

//! case while
//! covers while condition if
//! run n=70 x=~1..40 start=1|6
//! run n=1 x=[1] start=27 -> result0=111 steps=[0]
// Lanes leave the Collatz loop at different trips, from its middle.
vyre.func @main(%x: u32[%n], %start: u32, %steps: write u32[%n]) -> u32 {
  map (%i) in (%n) {
    %v = load %x[%i] : u32
    %s = call @collatz(%v) : (u32) -> u32
    store %s, %steps[%i] : u32
  }
  %s = call @collatz(%start) : (u32) -> u32
  return %s : u32
}
vyre.func @collatz(%start: u32) -> u32 {
  %zero = const 0 : u32
  %one = const 1 : u32
  %three = const 3 : u32
  %r:3 = while (%v = %start : u32, %count = %zero : u32) {
    %more = gt %v, %one : u32
    %low = and %v, %one : u32
    %odd = eq %low, %one : u32
    condition %more, %count, %odd, %v : u32, bool, u32
  } do (%count : u32, %odd : bool, %v : u32) {
    %next = if %odd -> u32 {
      %triple = mul %v, %three : u32
      %up = add %triple, %one : u32
      yield %up : u32
    } else {
      %half = shr %v, %one : u32
      yield %half : u32
    }
    %more = add %count, %one : u32
    yield %next, %more : u32, u32
  }
  return %r#0 : u32
}

//! case carried-bits
//! covers if for func call
//! types bool i8 f16 bf16 f32 f64
//! run n=67 x=any y=any flags=any
// Control flow and calls keep a value's bits, a signalling NaN's too.
vyre.func @main(%x: !T[%n], %y: !T[%n], %flags: bool[%n], %out: write !T[%n],
                %taken: write !T[%n]) {
  %zero = const 0 : index
  %four = const 4 : index
  map (%i) in (%n) {
    %a = load %x[%i] : !T
    %b = load %y[%i] : !T
    %flag = load %flags[%i] : bool
    %trips = rem %i, %four : index
    %r:2 = for %k = %zero to %trips carry(%p = %a : !T, %q = %b : !T) {
      %s:2 = call @swap(%p, %q) : (!T, !T) -> (!T, !T)
      yield %s#0, %s#1 : !T, !T
    }
    %v = if %flag -> !T {
      store %r#1, %taken[%i] : !T
      yield %r#0 : !T
    } else {
      yield %r#1 : !T
    }
    store %v, %out[%i] : !T
  }
}
vyre.func @swap(%a: !T, %b: !T) -> (!T, !T) {
  return %b, %a : !T, !T
}

//! case iterate-until-small
//! covers while if condition
//! types f32
//! run n=0|1|300 bound=0.01|100.0
// The host decides from a value that the device computed.
vyre.func @main(%x: read_write f32[%n], %bound: f32) -> index {
  %zero = const 0 : index
  %one = const 1 : index
  %none = const 0.0 : f32
  %factor = const 0.3 : f32
  %rounds = while (%round = %zero : index) {
    %top = reduce (%i) in (%n) init(%none : f32) {
      %v = load %x[%i] : f32
      %size = abs %v : f32
      yield %size : f32
    } combine (%a, %b) {
      %m = max %a, %b : f32
      yield %m : f32
    }
    %more = gt %top, %bound : f32
    condition %more, %round : index
  } do (%round : index) {
    %parity = and %round, %one : index
    %odd = eq %parity, %one : index
    if %odd {
      map (%i) in (%n) {
        %v = load %x[%i] : f32
        %w = mul %v, %factor : f32
        store %w, %x[%i] : f32
      }
    } else {
      %first = load %x[%round] : f32
      %flipped = neg %first : f32
      store %flipped, %x[%round] : f32
    }
    %next = add %round, %one : index
    yield %next : index
  }
  return %rounds : index
}

//! case calls
//! covers call func return
//! types i32 f32
//! run n=0|1|21
// Callees take overlapping views, and return new buffers.
vyre.func @main(%x: read_write !T[%n]) -> (!T[?], !T[?]) {
  %zero = const 0 : index
  %one = const 1 : index
  %rest = sub %n, %one : index
  %head = slice %x offsets [%zero] sizes [%rest] : !T[?]
  %tail = slice %x offsets [%one] sizes [%rest] : !T[?]
  %before = call @copy(%tail) : (!T[?]) -> !T[?]
  call @fold(%head, %tail) : (!T[?], !T[?])
  %after = call @copy(%x) : (!T[?]) -> !T[?]
  return %before, %after : !T[?], !T[?]
}
vyre.func @copy(%x: !T[%n]) -> !T[?] {
  %out = alloc [%n] : !T
  map (%i) in (%n) {
    %v = load %x[%i] : !T
    store %v, %out[%i] : !T
  }
  return %out : !T[?]
}
vyre.func @fold(%from: !T[%n], %into: read_write !T[%n]) {
  %zero = const 0 : index
  for %i = %zero to %n {
    %a = load %from[%i] : !T
    %b = load %into[%i] : !T
    %c = call @mix(%a, %b) : (!T, !T) -> !T
    store %c, %into[%i] : !T
  }
}

//! case write-after-read
//! covers for map
//! types i32 f32
//! run n=4 a=[3,0,0,0] b=[3,0,0,0] -> a=[6] b=[6]
//! run n=300
// Fusing either pair would let the second part change what the first reads.
vyre.func @main(%a: read_write !T[%n], %b: read_write !T[%n]) {
  %zero = const 0 : index
  %two = const 2 : !T
  %t = alloc [%n] : !T
  for %i = %zero to %n {
    %first = load %a[%zero] : !T
    %v = mul %two, %first : !T
    store %v, %t[%i] : !T
  }
  for %i = %zero to %n {
    %v = load %t[%i] : !T
    store %v, %a[%i] : !T
  }
  %u = alloc [%n] : !T
  map (%i) in (%n) {
    %first = load %b[%zero] : !T
    %v = mul %two, %first : !T
    store %v, %u[%i] : !T
  }
  map (%i) in (%n) {
    %v = load %u[%i] : !T
    store %v, %b[%i] : !T
  }
}

//! case loop-dependences
//! covers for
//! types u32 f32
//! run n=70 distance=-9|-1|0|1|3
// Whether the trips are independent is known only at run time. The float sum
// may not be reordered.
vyre.func @main(%x: read_write !T[%n], %distance: index, %last: write !T[1]) -> !T {
  %zero = const 0 : index
  %none = const 0 : !T
  for %i = %zero to %n {
    %j = add %i, %distance : index
    %a = load %x[%i] : !T
    %b = load %x[%j] : !T
    %c = call @mix(%a, %b) : (!T, !T) -> !T
    store %c, %x[%i] : !T
  }
  for %i = %zero to %n {
    %v = load %x[%i] : !T
    store %v, %last[%zero] : !T
  }
  %sum = for %i = %zero to %n carry(%acc = %none : !T) {
    %v = load %x[%i] : !T
    %next = add %acc, %v : !T
    yield %next : !T
  }
  return %sum : !T
}

//! case long-loop
//! covers for while
//! types i32 f32
//! run n=1000 x=[1] -> totals=[n]
//! run limit n=100000 x=[1] -> totals=[n]
// A driver that caps a shader's trips must not give a short count.
vyre.func @main(%x: !T[%n], %totals: write !T[2]) {
  %zero = const 0 : index
  %one = const 1 : index
  %none = const 0 : !T
  dispatch (%group) in (%one) local (%lane) in (1) {
    %sum = for %i = %zero to %n carry(%acc = %none : !T) {
      %v = load %x[%i] : !T
      %next = add %acc, %v : !T
      yield %next : !T
    }
    store %sum, %totals[%zero] : !T
  }
  %r:2 = while (%i = %zero : index, %acc = %none : !T) {
    %more = lt %i, %n : index
    condition %more, %i, %acc : index, !T
  } do (%i : index, %acc : !T) {
    %v = load %x[%i] : !T
    %next = add %acc, %v : !T
    %j = add %i, %one : index
    yield %j, %next : index, !T
  }
  store %r#1, %totals[%one] : !T
}

//! case flush
//! covers mul
//! types f32
//! allow flush
//! run n=4099
// The runner checks that the caller is not left flushing. No subnormal arises.
vyre.func @main(%x: f32[%n], %y: write f32[%n]) {
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %w = mul %v, %v : f32
    store %w, %y[%i] : f32
  }
}

//! case compiled-in-an-odd-mode
//! covers mul add
//! types f32
//! run odd-mode n=65537 x=[0x1c800000] -> y=[0x00000200] result0=0x00000200 result1=1.0
// Neither the folder nor a worker thread may take the caller's mode.
vyre.func @main(%x: f32[%n], %y: write f32[%n]) -> (f32, f32) {
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %w = mul %v, %v : f32
    store %w, %y[%i] : f32
  }
  %small = const 0x1c800000 : f32
  %one = const 1.0 : f32
  %product = mul %small, %small : f32
  %sum = add %one, %small : f32
  return %product, %sum : f32, f32
}

//! case permissions
//! covers for
//! types f32 f64
//! allow reassociate contract
//! run n=0|3|1025
// These two change the bytes, and in the same way on every backend.
vyre.func @main(%x: !T[%n], %y: read_write !T[%n]) -> !T {
  %zero = const 0 : index
  %none = const 0 : !T
  %sum = for %i = %zero to %n carry(%acc = %none : !T) {
    %v = load %x[%i] : !T
    %next = add %acc, %v : !T
    yield %next : !T
  }
  map (%i) in (%n) {
    %a = load %x[%i] : !T
    %b = load %y[%i] : !T
    %product = mul %a, %b : !T
    %c = sub %product, %a : !T
    store %c, %y[%i] : !T
  }
  return %sum : !T
}

//! case reassociated-sums
//! covers for
//! types f32
//! allow reassociate contract
//! run n=0|3|1025 d=2 k=3
// Each loop's sum takes another order, whatever else the loop does.
vyre.func @main(%x: !T[%n, %d], %to: u8[%n], %y: read_write !T[%n], %running: write !T[%n],
                %columns: read_write !T[%d], %gram: read_write !T[%d, %d],
                %groups: read_write !T[%k, %d], %product: read_write !T[%d, %d],
                %w: !T[%n, %d]) -> !T {
  %c0 = const 0 : index
  %f32_0 = const 0.0 : !T
  %f32_1 = const 1.0 : !T
  %total = for %i = %c0 to %n carry(%s = %f32_0 : !T) {
    %0 = load %y[%i] : !T
    %1 = load %x[%i, %c0] : !T
    %v = mul %0, %1 : !T
    store %v, %y[%i] : !T
    %2 = gt %v, %f32_0 : !T
    %3 = sub %s, %v : !T
    %4 = select %2, %3, %s : !T
    yield %4 : !T
  }
  %last = for %i = %c0 to %n carry(%s = %f32_1 : !T) {
    %5 = load %y[%i] : !T
    %t = add %s, %5 : !T
    store %t, %running[%i] : !T
    yield %t : !T
  }
  for %i = %c0 to %n {
    for %a = %c0 to %d {
      %6 = load %x[%i, %a] : !T
      %7 = load %columns[%a] : !T
      %8 = add %7, %6 : !T
      store %8, %columns[%a] : !T
      %key = load %to[%i] : u8
      %wide = cast %key : u8 to index
      %9 = rem %wide, %k : index
      %10 = load %x[%i, %a] : !T
      %11 = load %groups[%9, %a] : !T
      %12 = add %11, %10 : !T
      store %12, %groups[%9, %a] : !T
      for %b = %c0 to %d {
        %13 = load %x[%i, %a] : !T
        %14 = load %x[%i, %b] : !T
        %15 = mul %13, %14 : !T
        %16 = load %gram[%a, %b] : !T
        %17 = add %16, %15 : !T
        store %17, %gram[%a, %b] : !T
        %18 = load %x[%i, %a] : !T
        %19 = load %w[%i, %b] : !T
        %20 = mul %18, %19 : !T
        %21 = load %product[%a, %b] : !T
        %22 = add %21, %20 : !T
        store %22, %product[%a, %b] : !T
      }
    }
  }
  return %total : !T
}
