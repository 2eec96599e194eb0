// Buffers, accesses and views.

//! case accesses
//! covers load store dim
//! types all
//! run m=3 n=37 x=any di=0 dj=0|1|-1|36|37
//! run m=3 n=37 x=any di=1|-1|3 dj=0
//! run m=2 n=5 x=any di=0|4294967296|min|max dj=4294967296|min|max
//! run m=0|1 n=0|1 x=any di=0 dj=0
// An index past one axis must not reach the next row, and must not be cut to
// 32 bits. Neighbouring narrow elements are written by different iterations.
vyre.func @main(%x: !T[%m, %n], %di: index, %dj: index,
                %loaded: write !T[%m, %n], %stored: write !T[%m, %n],
                %sparse: write !T[%m, %n], %single: read_write !T[])
    -> (index, index, !T) {
  %three = const 3 : index
  %one = const 1 : index
  map (%i, %j) in (%m, %n) {
    %p = add %i, %di : index
    %q = add %j, %dj : index
    %far = load %x[%p, %q] : !T
    store %far, %loaded[%i, %j] : !T
    %near = load %x[%i, %j] : !T
    store %near, %stored[%p, %q] : !T
    %phase = rem %j, %three : index
    %chosen = eq %phase, %one : index
    if %chosen { store %near, %sparse[%i, %j] : !T }
  }
  %old = load %single[] : !T
  %new = load %x[%di, %dj] : !T
  store %new, %single[] : !T
  %rows = dim %x, 0 : !T[?, ?]
  %columns = dim %x, 1 : !T[?, ?]
  return %rows, %columns, %old : index, index, !T
}

//! case allocations
//! covers alloc array const workgroup_alloc
//! types all
//! run n=0|5|70 x=any size=-3|9
// Every kind of buffer starts zeroed, however often it is made.
vyre.func @main(%x: !T[%n], %size: index, %private: write !T[%n, 2],
                %shared: write !T[3, 8, 2]) -> (!T[?], !T) {
  %zero = const 0 : index
  %one = const 1 : index
  %two = const 2 : index
  %three = const 3 : index
  %bit = const 0x1 : !T
  %table = array [0x1, 0x0, 0x1, 0x1, 0x0] : !T
  %fresh = alloc [%size] : !T
  map (%i) in (%n) {
    %v = load %x[%i] : !T
    %slot = rem %i, %three : index
    %mine = alloc [%two] : !T
    %before = load %mine[%slot] : !T
    store %v, %mine[%slot] : !T
    %after = load %mine[%one] : !T
    store %before, %private[%i, %zero] : !T
    store %after, %private[%i, %one] : !T
    %entry = load %table[%i] : !T
    %odd = mul %i, %three : index
    store %entry, %fresh[%odd] : !T
  }
  dispatch (%group) in (%three) local (%lane) in (8) {
    %tile = workgroup_alloc [7] : !T
    %before = load %tile[%lane] : !T
    %source = add %group, %lane : index
    %v = load %x[%source] : !T
    store %v, %tile[%lane] : !T
    barrier
    %next = add %lane, %one : index
    %after = load %tile[%next] : !T
    store %before, %shared[%group, %lane, %zero] : !T
    store %after, %shared[%group, %lane, %one] : !T
  }
  return %fresh, %bit : !T[?], !T
}

//! case views
//! covers slice transpose broadcast reshape pick
//! types all
//! run m=4 n=6 x=any k=9 offset=0|2|-1 step=1|2|-1|0 size=3
//! run m=4 n=6 x=any k=9 offset=5 step=-1|min size=-2|0|9
//! run m=0|1 n=1 x=any k=3 offset=0 step=1 size=3
// Each view is read beyond its own sizes, and beyond its source's.
vyre.func @main(%x: !T[%m, %n], %offset: index, %step: index, %size: index,
                %out: write !T[5, %k, %k]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %c3 = const 3 : index
  %c4 = const 4 : index
  %sliced = slice %x offsets [%c1, %offset] sizes [%c2, %size] steps [%c2, %step] : !T[?, ?]
  %turned = transpose %x axes [1, 0] : !T[?, ?]
  %row = pick %x[%offset] : !T[?, ?]
  %repeated = broadcast %row axes [0] sizes [%k, %size] : !T[?]
  %reshaped = reshape %x sizes [%k, %size] : !T[?, ?]
  map (%i, %j) in (%k, %k) {
    %p = sub %i, %c1 : index
    %q = sub %j, %c1 : index
    %a = load %sliced[%p, %q] : !T
    store %a, %out[%c0, %i, %j] : !T
    %b = load %turned[%p, %q] : !T
    store %b, %out[%c1, %i, %j] : !T
    %c = load %repeated[%p, %q] : !T
    store %c, %out[%c2, %i, %j] : !T
    %d = load %reshaped[%p, %q] : !T
    store %d, %out[%c3, %i, %j] : !T
    %picked = pick %x[%p] : !T[?, ?]
    %e = load %picked[%q] : !T
    store %e, %out[%c4, %i, %j] : !T
  }
}

//! case stacked-views
//! covers slice transpose reshape pick dim
//! types u8 f32
//! run a=2 b=3 c=5 start=0|1|-1|4 count=4|40
//! run a=0|1 b=1 c=1 start=0 count=-1|4
//! sweep a=3 b=17 c=33 start=0|7 count=257
// Stores go through a chain of views, each with bounds of its own.
vyre.func @main(%x: !T[%a, %b, %c], %start: index, %count: index,
                %y: write !T[%a, %b, %c]) -> (index, index) {
  %zero = const 0 : index
  %one = const 1 : index
  %two = const 2 : index
  %minus = const -1 : index
  %turned = transpose %y axes [2, 0, 1] : !T[?, ?, ?]
  %area = mul %a, %b : index
  %matrix = reshape %turned sizes [%c, %area] : !T[?, ?, ?]
  %flipped = slice %matrix offsets [%start, %area] sizes [%two, %count] steps [%one, %minus] : !T[?, ?]
  %line = pick %flipped[%one] : !T[?, ?]
  %flat = reshape %x sizes [%count] : !T[?, ?, ?]
  %beyond = add %count, %two : index
  map (%i) in (%beyond) {
    %v = load %flat[%i] : !T
    store %v, %line[%i] : !T
  }
  %length = dim %line, 0 : !T[?]
  %depth = dim %turned, 0 : !T[?, ?, ?]
  return %length, %depth : index, index
}

//! case strided
//! covers load store
//! types bool u8 f16 f32 i64
//! run m=0|1|5 n=1|19 x=any layout=gaps|columns|repeats|dense
//! sweep m=3|257 n=2|255 layout=gaps|columns
// The bytes between a strided argument's elements are not the program's.
vyre.func @main(%x: strided !T[%m, %n], %y: read_write strided !T[%m, %n],
                %turned: write strided !T[%n, %m]) {
  map (%i, %j) in (%m, %n) {
    %v = load %x[%i, %j] : !T
    %old = load %y[%i, %j] : !T
    store %v, %y[%i, %j] : !T
    store %old, %turned[%j, %i] : !T
  }
}

//! case stencil
//! covers map load
//! types u8 f32
//! run n=1|2|37 m=36|40
//! sweep n=0|3|255|256|257|4095|4097|65537 m=4096
// The edges read outside, and the output is shorter or longer than the box.
vyre.func @main(%x: !T[%n], %y: write !T[%m]) {
  %one = const 1 : index
  map (%i) in (%n) {
    %before = sub %i, %one : index
    %after = add %i, %one : index
    %left = load %x[%before] : !T
    %right = load %x[%after] : !T
    %v = call @mix(%left, %right) : (!T, !T) -> !T
    store %v, %y[%i] : !T
  }
}

//! case gather
//! covers map load store
//! types u16 f64
//! run n=67 m=0|9 keys=~-3..12
//! run n=9 m=9 keys=[min,max,4294967297,-4294967295,8,9,-1,0,2147483648]
vyre.func @main(%x: !T[%m], %keys: index[%n], %y: write !T[%n],
                %spread: write !T[%n, %m]) {
  map (%i) in (%n) {
    %key = load %keys[%i] : index
    %v = load %x[%key] : !T
    store %v, %y[%i] : !T
    store %v, %spread[%i, %key] : !T
  }
}

//! case sized-by-data
//! covers alloc return
//! types i32 f32
//! run n=0|1|40 x=~-5..5
//! run n=3 x=[-1]
// The result has a row for each positive element, less one.
vyre.func @main(%x: !T[%n]) -> (!T[?, ?], index) {
  %zero = const 0 : !T
  %minus = const -1 : index
  %two = const 2 : index
  %rows = reduce (%i) in (%n) init(%minus : index) {
    %v = load %x[%i] : !T
    %positive = gt %v, %zero : !T
    %count = cast %positive : bool to index
    yield %count : index
  } combine (%a, %b) {
    %s = add %a, %b : index
    yield %s : index
  }
  %out = alloc [%rows, %two] : !T
  map (%i) in (%n) {
    %v = load %x[%i] : !T
    %column = rem %i, %two : index
    store %v, %out[%i, %column] : !T
  }
  return %out, %rows : !T[?, ?], index
}

//! case scratch-in-a-loop
//! covers alloc
//! run n=0|33 rounds=3
// Memory that is reused from one trip to the next is zeroed again.
vyre.func @main(%x: read_write !T[%n], %rounds: index) {
  %zero = const 0 : index
  %three = const 3 : index
  for %round = %zero to %rounds {
    %scratch = alloc [%n] : !T
    map (%i) in (%n) {
      %phase = rem %i, %three : index
      %mine = eq %phase, %round : index
      %v = load %x[%i] : !T
      if %mine { store %v, %scratch[%i] : !T }
    }
    map (%i) in (%n) {
      %v = load %x[%i] : !T
      %mirror = sub %n, %i : index
      %s = load %scratch[%mirror] : !T
      %w = call @mix(%v, %s) : (!T, !T) -> !T
      store %w, %x[%i] : !T
    }
  }
  map (%i) in (%n) {
    for %round = %zero to %rounds {
      %scratch = alloc [%three] : !T
      %stale = load %scratch[%zero] : !T
      %v = load %x[%i] : !T
      store %v, %scratch[%round] : !T
      %w = call @mix(%v, %stale) : (!T, !T) -> !T
      store %w, %x[%i] : !T
    }
  }
}

//! case stores-and-loads-in-order
//! covers load store
//! types u8 f32
//! run n=19 p=0|1|7 q=0|1|7
// A load may take a stored value only if the store reached the same element.
vyre.func @main(%x: read_write !T[%n, 4], %y: write !T[%n], %p: index, %q: index,
                %u: !T, %v: !T) {
  map (%i) in (%n) {
    store %u, %x[%i, %p] : !T
    store %v, %x[%i, %q] : !T
    %back = load %x[%i, %p] : !T
    store %back, %y[%i] : !T
  }
}

//! case beyond-32-bits
//! covers map
//! types u8
//! run large limit n=2147483653 x=[41] -> x=[42]
vyre.func @main(%x: read_write u8[%n]) {
  %one = const 1 : u8
  map (%i) in (%n) {
    %v = load %x[%i] : u8
    %w = add %v, %one : u8
    store %w, %x[%i] : u8
  }
}

// A driver has taken %y for read-only, because %x of the same type is.
//! case load-sees-the-store-before-it
//! covers load store
//! types u8 u16 f32 u64
//! run n=1 m=1 k=1 x=[5] y=[9] -> y=[5] z=[5]
vyre.func @main(%x: !T[%n], %y: read_write !T[%m], %z: write !T[%k]) {
  %zero = const 0 : index
  %given = load %x[%zero] : !T
  store %given, %y[%zero] : !T
  %back = load %y[%zero] : !T
  store %back, %z[%zero] : !T
}

// A driver has read back something else from private memory, here the inner stack, that holds only a parameter.
//! case a-tree-of-one-scalar
//! covers reduce
//! types u8 f16 u32 f32 i64 f64
//! run m=70 n=5|300 a=3
vyre.func @main(%x: !T[%m, %n], %a: !T, %y: write !T[%m]) {
  %c1 = const 1 : index
  map (%i) in (%m) {
    %total = reduce adjacent (%j) in (%n) init(%a : !T) {
      %later = max %i, %j : index
      %odd = and %later, %c1 : index
      %even = sub %c1, %odd : index
      %trips = min %even, %c1 : index
      %v = load %x[%i, %j] : !T
      %last = reduce adjacent (%k) in (%trips) init(%v : !T) {
        yield %a : !T
      } combine (%left, %right) {
        yield %right : !T
      }
      yield %last : !T
    } combine (%left, %right) {
      %less = sub %left, %right : !T
      yield %less : !T
    }
    store %total, %y[%i] : !T
  }
}

// A driver has got an index wrong that is a quotient plus a constant.
//! case a-shifted-row-of-a-flattened-box
//! covers reduce load
//! types bf16 u32
//! with SHIFT=2|-2 WIDTH=4|5
//! run n=5 k=5|15
vyre.func @main(%x: !T[%n, %k], %start: !T) -> !T {
  %rows = const 15 : index
  %width = const $WIDTH : index
  %shift = const $SHIFT : index
  %total = reduce adjacent (%i, %j) in (%rows, %width) init(%start : !T) {
    %row = rem %j, %n : index
    %column = add %i, %shift : index
    %v = load %x[%row, %column] : !T
    yield %v : !T
  } combine (%left, %right) {
    %less = sub %left, %right : !T
    yield %less : !T
  }
  return %total : !T
}

//! case an-index-that-is-a-quotient-plus-a-constant
//! covers load
//! with OP=div|shr SHIFT=2|-2
//! run n=5 k=15 m=60
vyre.func @main(%x: u32[%n, %k], %y: write u32[%m]) {
  %two = const 2 : index
  %shift = const $SHIFT : index
  map (%i) in (%m) {
    %part = $OP %i, %two : index
    %row = rem %i, %n : index
    %column = add %part, %shift : index
    %v = load %x[%row, %column] : u32
    store %v, %y[%i] : u32
  }
}

// And one that is a multiple of a counter's parity, where the counter is narrowed first.
//! case an-index-from-a-parity
//! covers load
//! types u8 i32 u32 index
//! with PARITY=remainder|masked|shifted
//! run n=5 k=15 m=60
vyre.func @main(%x: u32[%n, %k], %y: write u32[%m]) {
  %one = const 1 : !T
  %two = const 2 : !T
  %three = const 3 : !T
  %most = sub %one, %two : !T
  map (%i) in (%m) {
    %t = cast %i : index to !T
    %remainder = rem %t, %two : !T
    %masked = and %t, %one : !T
    %top = shl %t, %most : !T
    %shifted = shr %top, %most : !T
    %scaled = mul %$PARITY, %three : !T
    %column = cast %scaled : !T to index
    %row = rem %i, %n : index
    %v = load %x[%row, %column] : u32
    store %v, %y[%i] : u32
  }
}

// No loop here is a `scatter`, since different positions are one element.
//! case sums-into-repeated-elements
//! covers broadcast slice call
//! types f32 i32
//! allow reassociate
//! run n=5 k=3 keys=[0,2,1,2,0] y=[0] -> y=[5,5,5,15]
vyre.func @main(%keys: index[%n], %k: index, %y: read_write !T[4]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %c3 = const 3 : index
  %one = const 1 : !T
  %first = pick %y[%c0] : !T[?]
  %spread = broadcast %first axes [] sizes [%k] : !T[]
  for %i = %c0 to %n {
    %key = load %keys[%i] : index
    %old = load %spread[%key] : !T
    %new = add %old, %one : !T
    store %new, %spread[%key] : !T
  }
  %stuck = slice %y offsets [%c1] sizes [%k] steps [%c0] : !T[?]
  for %i = %c0 to %n {
    %key = load %keys[%i] : index
    %old = load %stuck[%key] : !T
    %new = add %old, %one : !T
    store %new, %stuck[%key] : !T
  }
  %third = slice %y offsets [%c2] sizes [%k] steps [%c0] : !T[?]
  call @count(%keys, %third) : (index[?], !T[?])
  %fourth = slice %y offsets [%c3] sizes [%k] steps [%c0] : !T[?]
  call @pair(%n, %fourth) : (index, !T[?])
}

vyre.func @count(%keys: index[%n], %y: read_write !T[%k]) {
  %c0 = const 0 : index
  %one = const 1 : !T
  for %i = %c0 to %n {
    %key = load %keys[%i] : index
    %old = load %y[%key] : !T
    %new = add %old, %one : !T
    store %new, %y[%key] : !T
  }
}

vyre.func @pair(%n: index, %y: read_write !T[%k]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %one = const 1 : !T
  %two = const 2 : !T
  for %i = %c0 to %n {
    %a = load %y[%c0] : !T
    %b = add %a, %one : !T
    store %b, %y[%c0] : !T
    %c = load %y[%c1] : !T
    %d = add %c, %two : !T
    store %d, %y[%c1] : !T
  }
}

// Each trip's `scatter` is valid, but one over all the trips would have a race.
//! case scatters-that-overlap-between-trips
//! covers scatter slice
//! run n=3 x=[1] y=[0] -> x=[4,1,1] y=[1,5,5,2]
vyre.func @main(%x: read_write u32[%n], %y: read_write u32[4]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %one = const 1 : u32
  %two = const 2 : u32
  %stuck = slice %x offsets [%c0] sizes [%n] steps [%c0] : u32[?]
  for %i = %c0 to %n {
    scatter sequential (%j) in (%c1) into(%stuck : u32[?]) {
      yield %i, %one : index, u32
    } combine (%a, %b) {
      %sum = add %a, %b : u32
      yield %sum : u32
    }
  }
  %later = slice %y offsets [%c1] sizes [%n] : u32[?]
  for %i = %c0 to %n {
    scatter sequential (%j) in (%c1) into(%y, %later : u32[?], u32[?]) {
      yield %i, %one, %two : index, u32, u32
    } combine (%a, %b, %c, %d) {
      %twice = add %a, %a : u32
      %left = add %twice, %c : u32
      %right = add %b, %d : u32
      yield %left, %right : u32, u32
    }
  }
}

// A driver has counted these bits in a wider type.
//! case bit-counts-of-a-guarded-load
//! covers load
//! types u8 u16
//! run n=2 m=5|1100 x=[0]
vyre.func @main(%x: !T[%n], %y: write !T[%m]) {
  map (%i) in (%m) {
    %v = load %x[%i] : !T
    %zeros = ctz %v : !T
    store %zeros, %y[%i] : !T
  }
}
