// The parallel forms at the top of a function, in each order.

//! case map
//! covers map
//! types u8 f32
//! run a=2 b=3 c=0|1|19 short=0|2|30
//! sweep a=1|3 b=1|2|257 c=3|255 short=0
//! sweep a=65537 b=1 c=1 short=0
//! sweep a=1 b=65537 c=1 short=0
// Each index is visited once, and a box with a negative extent is empty.
vyre.func @main(%x: read_write !T[%a, %b, %c], %short: index) {
  %rows = sub %b, %short : index
  %columns = sub %c, %short : index
  map (%i, %j, %k) in (%a, %rows, %columns) {
    %v = load %x[%i, %j, %k] : !T
    %w = call @mix(%v, %v) : (!T, !T) -> !T
    %sum = add %i, %j : index
    %tag = cast %sum : index to !T
    %r = add %w, %tag : !T
    store %r, %x[%i, %j, %k] : !T
  }
}

//! case reduce
//! covers reduce
//! types all
//! run n=0|1|7|300
//! run n=0|1 x=any start=any
//! sweep n=2|3|255|256|257|4095|4097
vyre.func @main(%x: !T[%n], %start: !T) -> (!T, !T) {
  %adjacent = reduce adjacent (%i) in (%n) init(%start : !T) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
  %halving = reduce halving (%i) in (%n) init(%start : !T) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
  return %adjacent, %halving : !T, !T
}

//! case reduce-over-two-axes
//! covers reduce
//! types u32 f32
//! with ORDER=adjacent|halving
//! sweep m=0|1|3|257 n=1|5|255 layout=columns
//! sweep m=1 n=65537|131329 layout=dense
// The axes flatten row-major whatever the layout, and the body may store.
vyre.func @main(%x: strided !T[%m, %n], %start: !T, %copy: write !T[%m, %n]) -> !T {
  %r = reduce $ORDER (%i, %j) in (%m, %n) init(%start : !T) {
    %v = load %x[%i, %j] : !T
    store %v, %copy[%i, %j] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
  return %r : !T
}

//! case sum
//! covers reduce scan
//! types i32 f32 f16
//! run n=1..130 x=[1] start=0 -> result0=n result1=n
//! run n=3|300 x=any start=any
//! sweep n=255|256|257|4095|4097|65537
// Lanes need not run in lock step, and a float sum has its order like any other.
vyre.func @main(%x: !T[%n], %start: !T, %prefixes: write !T[%n]) -> (!T, !T) {
  %adjacent = reduce adjacent (%i) in (%n) init(%start : !T) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = add %a, %b : !T
    yield %s : !T
  }
  %halving = reduce halving (%i) in (%n) init(%start : !T) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = add %a, %b : !T
    yield %s : !T
  }
  scan (%i) in (%n) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = add %a, %b : !T
    yield %s : !T
  } then (%i, %prefix) {
    store %prefix, %prefixes[%i] : !T
  }
  return %adjacent, %halving : !T, !T
}

//! case nothing-is-padded
//! covers reduce
//! types i32 f32
//! with ORDER=adjacent|halving
//! run n=3|259 x=[-8,-3,-5] -> result0=-3
//! run n=5 x=[2] -> result1=32 result2=2
//! run n=1|5|259 x=[0x80000000] -> result3=0x80000000
// A lane with no element has no value to add: not 0, and not `init`.
vyre.func @main(%x: !T[%n]) -> (!T, !T, !T, !T) {
  %low = const -100 : !T
  %one = const 1 : !T
  %high = const 100 : !T
  %nothing = const 0 : !T
  %zero = neg %nothing : !T
  %r:4 = reduce $ORDER (%i) in (%n) init(%low, %one, %high, %zero : !T, !T, !T, !T) {
    %v = load %x[%i] : !T
    yield %v, %v, %v, %v : !T, !T, !T, !T
  } combine (%a0, %a1, %a2, %a3, %b0, %b1, %b2, %b3) {
    %greatest = max %a0, %b0 : !T
    %product = mul %a1, %b1 : !T
    %least = min %a2, %b2 : !T
    %sum = add %a3, %b3 : !T
    yield %greatest, %product, %least, %sum : !T, !T, !T, !T
  }
  return %r#0, %r#1, %r#2, %r#3 : !T, !T, !T, !T
}

//! case argmin
//! covers reduce
//! types i8 f32
//! run n=5 x=[4,-2,7,-2,0] -> result0=-2 result1=1
//! sweep n=0|1|257|4097|65537 x=~-20..20
// Values of two types, where a tie goes to the left.
vyre.func @main(%x: !T[%n]) -> (!T, index) {
  %high = const 100 : !T
  %nowhere = const -1 : index
  %r:2 = reduce (%i) in (%n) init(%high, %nowhere : !T, index) {
    %v = load %x[%i] : !T
    yield %v, %i : !T, index
  } combine (%a, %ai, %b, %bi) {
    %right = lt %b, %a : !T
    %v = select %right, %b, %a : !T
    %at = select %right, %bi, %ai : index
    yield %v, %at : !T, index
  }
  return %r#0, %r#1 : !T, index
}

//! case affine-maps
//! covers reduce scan
//! types u32 u64
//! run n=3 p=[3,5,7] q=[2,4,6] -> result0=105 result1=104 offsets=[2,14,104]
//! run n=300 p=[3,5,7]
//! sweep n=0|1|2|255|256|257|4095|4096|4097|8193|65537 p=[3,5,7]
// Composition associates but does not commute. The last `map` checks each
// prefix against the one before it.
vyre.func @main(%p: !T[%n], %q: !T[%n], %offsets: read_write !T[%n]) -> (!T, !T) {
  %one = const 1 : !T
  %zero = const 0 : !T
  %step = const 1 : index
  %r:2 = reduce (%i) in (%n) init(%one, %zero : !T, !T) {
    %a = load %p[%i] : !T
    %b = load %q[%i] : !T
    yield %a, %b : !T, !T
  } combine (%a, %b, %c, %d) {
    %s:2 = call @compose(%a, %b, %c, %d) : (!T, !T, !T, !T) -> (!T, !T)
    yield %s#0, %s#1 : !T, !T
  }
  scan (%i) in (%n) {
    %a = load %p[%i] : !T
    %b = load %q[%i] : !T
    yield %a, %b : !T, !T
  } combine (%a, %b, %c, %d) {
    %s:2 = call @compose(%a, %b, %c, %d) : (!T, !T, !T, !T) -> (!T, !T)
    yield %s#0, %s#1 : !T, !T
  } then (%i, %scale, %offset) {
    store %offset, %offsets[%i] : !T
  }
  map (%i) in (%n) {
    %before = sub %i, %step : index
    %previous = load %offsets[%before] : !T
    %a = load %p[%i] : !T
    %b = load %q[%i] : !T
    %s:2 = call @compose(%one, %previous, %a, %b) : (!T, !T, !T, !T) -> (!T, !T)
    %offset = load %offsets[%i] : !T
    %same = eq %s#1, %offset : !T
    check %same, 1 "a prefix is not the sequential one"
  }
  return %r#0, %r#1 : !T, !T
}
vyre.func @compose(%a: !T, %b: !T, %c: !T, %d: !T) -> (!T, !T) {
  %scale = mul %a, %c : !T
  %moved = mul %b, %c : !T
  %offset = add %moved, %d : !T
  return %scale, %offset : !T, !T
}

//! case scan
//! covers scan
//! types all
//! run n=0|1|7|300
//! run n=1 x=any
//! sweep n=2|3|255|256|257|4095|4097
// In place: an iteration reads and writes its own element.
vyre.func @main(%x: read_write !T[%n]) {
  scan (%i) in (%n) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  } then (%i, %prefix) {
    store %prefix, %x[%i] : !T
  }
}

//! case scan-over-two-axes
//! covers scan
//! types u32 f32
//! sweep m=0|3|49 n=1|255
//! sweep m=1 n=4096|8193|65537
vyre.func @main(%x: strided !T[%m, %n], %y: write !T[%n, %m], %counts: write u8[%m, %n]) {
  %one = const 1 : u8
  scan (%i, %j) in (%m, %n) {
    %v = load %x[%i, %j] : !T
    yield %v, %one : !T, u8
  } combine (%a, %ac, %b, %bc) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    %c = add %ac, %bc : u8
    yield %s, %c : !T, u8
  } then (%i, %j, %prefix, %count) {
    store %prefix, %y[%j, %i] : !T
    store %count, %counts[%i, %j] : u8
  }
}

//! case contract
//! covers contract
//! types all
//! run n=0|1|7|1030
//! run n=0 start=any
//! sweep n=2|3|1023|1024|1025|4097|7169
vyre.func @main(%x: !T[%n], %start: !T) -> (!T, !T) {
  %sequential = contract sequential (%i) in (%n) init(%start : !T) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
  %blocked = contract blocked (%i) in (%n) init(%start : !T) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
  return %sequential, %blocked : !T, !T
}

//! case fused-contract
//! covers contract
//! types floats
//! with ORDER=sequential|blocked
//! run m=2 n=3 k=0|1|37
//! run m=2 n=3 k=2 a=any b=any c=any
//! run m=1 n=1 k=1 a=[-0.0] b=[1.0] c=[-0.0] -> c=[-0.0]
//! sweep m=1|5 n=1|17 k=1025|3073
//! sweep m=33 n=65 k=19
// A matrix product that accumulates; register tiles must keep its order.
vyre.func @main(%a: !T[%m, %k], %b: !T[%k, %n], %c: read_write !T[%m, %n]) {
  map (%i, %j) in (%m, %n) {
    %start = load %c[%i, %j] : !T
    %sum = contract $ORDER (%p) in (%k) init(%start : !T) {
      %x = load %a[%i, %p] : !T
      %y = load %b[%p, %j] : !T
      yield %x, %y : !T, !T
    } fused
    store %sum, %c[%i, %j] : !T
  }
}

//! case long-contract
//! covers contract
//! types f32
//! sweep m=0|3 n=0|700
//! sweep m=1 n=65537
// Two values over two axes, with products that are rounded before they are added.
vyre.func @main(%x: f32[%m, %n], %y: f32[%m, %n], %start: f32) -> (f32, f32) {
  %r:2 = contract blocked (%i, %j) in (%m, %n) init(%start, %start : f32, f32) {
    %a = load %x[%i, %j] : f32
    %b = load %y[%i, %j] : f32
    %product = mul %a, %b : f32
    yield %product, %a : f32, f32
  } combine (%a0, %a1, %b0, %b1) {
    %s0 = add %a0, %b0 : f32
    %s1 = add %a1, %b1 : f32
    yield %s0, %s1 : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}

//! case scatter
//! covers scatter
//! types all
//! run n=0|1|50 m=0|9 keys=~-2..10
//! run n=3 m=9 keys=~0..8 first=any second=any
//! run n=2100 m=9 keys=~-2..10
//! sweep n=1023|1025|4097 m=1|257 keys=~-1..257
vyre.func @main(%keys: index[%n], %x: !T[%n], %first: read_write !T[%m],
                %second: read_write !T[%m]) {
  scatter sequential (%i) in (%n) into(%first : !T[?]) {
    %key = load %keys[%i] : index
    %v = load %x[%i] : !T
    yield %key, %v : index, !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
  scatter blocked (%i) in (%n) into(%second : !T[?]) {
    %key = load %keys[%i] : index
    %v = load %x[%i] : !T
    yield %key, %v : index, !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
}

//! case scatter-sums
//! covers scatter
//! types i32 f32
//! with ORDER=sequential|blocked
//! sweep n=0|1|257|4097 d=1|3 k=5 fewer=4|6 keys=~-1..6
//! sweep limit n=65537 d=1 k=5 fewer=5 keys=~-1..6
// A step of k-means. A term is dropped if either destination lacks its place.
vyre.func @main(%keys: index[%n], %x: !T[%n, %d], %sums: read_write strided !T[%k, %d],
                %counts: read_write u32[%fewer, %d]) {
  %one = const 1 : u32
  scatter $ORDER (%i, %j) in (%n, %d) into(%sums, %counts : !T[?, ?], u32[?, ?]) {
    %key = load %keys[%i] : index
    %v = load %x[%i, %j] : !T
    yield %key, %j, %v, %one : index, index, !T, u32
  } combine (%a, %ac, %b, %bc) {
    %s = add %a, %b : !T
    %c = add %ac, %bc : u32
    yield %s, %c : !T, u32
  }
}

//! case pairwise
//! covers pairwise
//! types all
//! run n=0|1|2|9 count=n
//! run n=9 count=-1|5|11
//! sweep n=3|67 count=n
// The body sees the destination as it was.
vyre.func @main(%x: read_write !T[%n], %count: index) {
  pairwise (%i, %j) in (%count) into(%x : !T[?]) {
    %p = load %x[%i] : !T
    %q = load %x[%j] : !T
    %lower = call @mix(%p, %q) : (!T, !T) -> !T
    yield %lower, %p : !T, !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
}

//! case pairwise-forces
//! covers pairwise
//! types f32
//! sweep n=1|255|257
vyre.func @main(%x: f32[%n], %force: read_write f32[%n], %ahead: read_write u16[%n]) {
  pairwise (%i, %j) in (%n) into(%force, %ahead : f32[?], u16[?]) {
    %p = load %x[%i] : f32
    %q = load %x[%j] : f32
    %pull = sub %q, %p : f32
    %push = neg %pull : f32
    %less = lt %p, %q : f32
    %more = not %less : bool
    %up = cast %less : bool to u16
    %down = cast %more : bool to u16
    yield %pull, %up, %push, %down : f32, u16, f32, u16
  } combine (%a, %ac, %b, %bc) {
    %s = add %a, %b : f32
    %c = add %ac, %bc : u16
    yield %s, %c : f32, u16
  }
}

// Far more destinations than a copy for each block could hold.
//! case scatter-blocked-into-many
//! covers scatter
//! sweep n=5000 m=1000000 keys=~0..3000 limit
vyre.func @main(%keys: index[%n], %x: f32[%n], %y: read_write f32[%m]) {
  scatter blocked (%i) in (%n) into(%y : f32[?]) {
    %key = load %keys[%i] : index
    %term = load %x[%i] : f32
    yield %key, %term : index, f32
  } combine (%a, %b) {
    %difference = sub %a, %b : f32
    yield %difference : f32
  }
}

//! case scatter-blocked-into-a-vast-view
//! covers scatter slice
//! types f32
//! sweep m=5 n=3 count=0|300 side=4|4611686018427387904
// No time or room may go to each element of the view.
vyre.func @main(%y: read_write !T[%m, %n], %count: index, %side: index) {
  %c0 = const 0 : index
  %c7 = const 7 : index
  %view = slice %y offsets [%c0, %c0] sizes [%side, %side] : !T[?, ?]
  scatter blocked (%i) in (%count) into(%view : !T[?, ?]) {
    %row = rem %i, %c7 : index
    %column = rem %i, %n : index
    %v = cast %i : index to !T
    %w = sqrt %v : !T
    yield %row, %column, %w : index, index, !T
  } combine (%a, %b) {
    %s = add %a, %b : !T
    yield %s : !T
  }
}

// The view reaches past its source, where a term is dropped from both.
//! case scatter-beyond-a-view
//! covers scatter
//! with ORDER=sequential|blocked
//! run n=2 m=4 k=9 x=[0] y=[0] -> x=[3,2] y=[3,2,0,0]
vyre.func @main(%k: index, %x: read_write u32[%n], %y: read_write u32[%m]) {
  %zero = const 0 : index
  %one = const 1 : u32
  %long = slice %x offsets [%zero] sizes [%m] : u32[?]
  scatter $ORDER (%i) in (%k) into(%long, %y : u32[?], u32[?]) {
    %key = rem %i, %m : index
    yield %key, %one, %one : index, u32, u32
  } combine (%a, %b, %c, %d) {
    %first = add %a, %c : u32
    %second = add %b, %d : u32
    yield %first, %second : u32, u32
  }
}
