// The parallel forms inside other constructs. Their orders do not change.

//! helper forms
//! types u32 f32
// Every form over one row.
vyre.func @forms(%x: !T[%n], %keys: index[%n], %results: read_write !T[4],
                 %prefixes: write !T[%n], %bins: read_write !T[2, 5]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %c3 = const 3 : index
  %start = load %results[%c0] : !T
  %adjacent = reduce adjacent (%i) in (%n) init(%start : !T) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
  %halving = reduce halving (%i) in (%n) init(%adjacent : !T) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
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
  store %adjacent, %results[%c0] : !T
  store %halving, %results[%c1] : !T
  store %sequential, %results[%c2] : !T
  store %blocked, %results[%c3] : !T
  scan (%i) in (%n) {
    %v = load %x[%i] : !T
    yield %v : !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  } then (%i, %prefix) {
    store %prefix, %prefixes[%i] : !T
  }
  %first = pick %bins[%c0] : !T[?, ?]
  scatter sequential (%i) in (%n) into(%first : !T[?]) {
    %key = load %keys[%i] : index
    %v = load %x[%i] : !T
    yield %key, %v : index, !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
  %second = pick %bins[%c1] : !T[?, ?]
  scatter blocked (%i) in (%n) into(%second : !T[?]) {
    %key = load %keys[%i] : index
    %v = load %x[%i] : !T
    yield %key, %v : index, !T
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (!T, !T) -> !T
    yield %s : !T
  }
}

//! case forms-in-a-map
//! covers reduce contract scan scatter
//! types u32 f32
//! sweep m=4 n=0|1|2|3|255|256|257|1025 keys=~-1..5
//! sweep m=0|70 n=9 keys=~-1..5
//! sweep limit m=2 n=4097 keys=~-1..5
vyre.func @main(%x: !T[%m, %n], %keys: index[%n], %results: read_write !T[%m, 4],
                %prefixes: write !T[%m, %n], %bins: read_write !T[%m, 2, 5]) {
  map (%i) in (%m) {
    %row = pick %x[%i] : !T[?, ?]
    %four = pick %results[%i] : !T[?, ?]
    %line = pick %prefixes[%i] : !T[?, ?]
    %pair = pick %bins[%i] : !T[?, ?, ?]
    call @forms(%row, %keys, %four, %line, %pair) : (!T[?], index[?], !T[?], !T[?], !T[?, ?])
  }
}

//! case forms-in-a-loop
//! covers reduce contract scan scatter
//! types u32 f32
//! sweep m=4 n=0|1|2|3|255|256|257|1025 keys=~-1..5
//! sweep m=0|70 n=9 keys=~-1..5
//! sweep limit m=2 n=4097 keys=~-1..5
vyre.func @main(%x: !T[%m, %n], %keys: index[%n], %results: read_write !T[%m, 4],
                %prefixes: write !T[%m, %n], %bins: read_write !T[%m, 2, 5]) {
  %zero = const 0 : index
  for %i = %zero to %m {
    %row = pick %x[%i] : !T[?, ?]
    %four = pick %results[%i] : !T[?, ?]
    %line = pick %prefixes[%i] : !T[?, ?]
    %pair = pick %bins[%i] : !T[?, ?, ?]
    call @forms(%row, %keys, %four, %line, %pair) : (!T[?], index[?], !T[?], !T[?], !T[?, ?])
  }
}

//! case forms-in-a-dispatch
//! covers reduce contract scan scatter
//! types u32 f32
//! sweep m=4 n=0|1|2|3|255|256|257|1025 keys=~-1..5
//! sweep m=0|70 n=9 keys=~-1..5
//! sweep limit m=2 n=4097 keys=~-1..5
vyre.func @main(%x: !T[%m, %n], %keys: index[%n], %results: read_write !T[%m, 4],
                %prefixes: write !T[%m, %n], %bins: read_write !T[%m, 2, 5]) {
  %two = const 2 : index
  %groups = div %m, %two : index
  dispatch (%group) in (%groups) local (%lane) in (2) {
    %start = mul %group, %two : index
    %i = add %start, %lane : index
    %row = pick %x[%i] : !T[?, ?]
    %four = pick %results[%i] : !T[?, ?]
    %line = pick %prefixes[%i] : !T[?, ?]
    %pair = pick %bins[%i] : !T[?, ?, ?]
    call @forms(%row, %keys, %four, %line, %pair) : (!T[?], index[?], !T[?], !T[?], !T[?, ?])
  }
}

//! case row-reduce
//! covers reduce map
//! types u32 f32
//! with ORDER=adjacent|halving
//! sweep m=1|3 n=0|1|3|255|256|257|4095|4097 layout=dense
//! sweep m=257 n=2|33 layout=dense|columns
//! sweep limit m=2 n=65537 layout=dense
// The shape of a normalisation: reduce a row, and then rewrite it.
vyre.func @main(%x: read_write strided !T[%m, %n], %totals: read_write !T[%m]) {
  map (%i) in (%m) {
    %start = load %totals[%i] : !T
    %total = reduce $ORDER (%j) in (%n) init(%start : !T) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
    store %total, %totals[%i] : !T
    map (%j) in (%n) {
      %v = load %x[%i, %j] : !T
      %w = sub %v, %total : !T
      store %w, %x[%i, %j] : !T
    }
  }
}

//! case column-forms
//! covers reduce scan
//! types u32 f32
//! sweep m=0|1|3|257 n=1|35
//! sweep limit m=4097 n=3
vyre.func @main(%x: !T[%m, %n], %totals: read_write !T[%n], %prefixes: write !T[%m, %n]) {
  map (%j) in (%n) {
    %start = load %totals[%j] : !T
    %total = reduce halving (%i) in (%m) init(%start : !T) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
    store %total, %totals[%j] : !T
  }
  map (%j) in (%n) {
    scan (%i) in (%m) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    } then (%i, %prefix) {
      store %prefix, %prefixes[%i, %j] : !T
    }
  }
}

//! case ragged-reduce
//! covers reduce
//! types u32 f32
//! sweep m=0|1|67|300 n=300 lengths=~-3..300
// A reduction of reductions, whose extents come from data.
vyre.func @main(%x: !T[%m, %n], %lengths: index[%m], %start: !T) -> !T {
  %r = reduce adjacent (%i) in (%m) init(%start : !T) {
    %length = load %lengths[%i] : index
    %row = reduce halving (%j) in (%length) init(%start : !T) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
    yield %row : !T
  } combine (%a, %b) {
    %s = call @mix(%b, %a) : (!T, !T) -> !T
    yield %s : !T
  }
  return %r : !T
}

//! case busy-combiner
//! covers reduce scan
//! sweep n=1|3|257|4097
// A combiner may branch, loop, and read outer values and buffers.
vyre.func @main(%x: u32[%n], %table: u32[4], %salt: u32, %y: write u32[%n]) -> u32 {
  %r = reduce halving (%i) in (%n) init(%salt : u32) {
    %v = load %x[%i] : u32
    yield %v : u32
  } combine (%a, %b) {
    %slot = cast %b : u32 to index
    %three = const 3 : index
    %low = and %slot, %three : index
    %entry = load %table[%low] : u32
    %s = call @stir(%a, %b, %entry) : (u32, u32, u32) -> u32
    yield %s : u32
  }
  scan (%i) in (%n) {
    %v = load %x[%i] : u32
    yield %v : u32
  } combine (%a, %b) {
    %less = lt %a, %b : u32
    %s = if %less -> u32 {
      %m = call @mix(%a, %b) : (u32, u32) -> u32
      yield %m : u32
    } else {
      %m = sub %a, %b : u32
      %t = xor %m, %r : u32
      yield %t : u32
    }
    yield %s : u32
  } then (%i, %prefix) {
    store %prefix, %y[%i] : u32
  }
  return %r : u32
}
vyre.func @stir(%a: u32, %b: u32, %salt: u32) -> u32 {
  %zero = const 0 : index
  %three = const 3 : u32
  %low = and %a, %three : u32
  %trips = cast %low : u32 to index
  %r = for %k = %zero to %trips carry(%h = %a : u32) {
    %next = call @mix(%h, %salt) : (u32, u32) -> u32
    yield %next : u32
  }
  %s = add %r, %b : u32
  return %s : u32
}
