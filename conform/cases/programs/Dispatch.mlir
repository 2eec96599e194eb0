// The explicit grid.

//! case ids
//! covers dispatch
//! run a=2 b=3 c=0|1|4 short=0|9
// Three axes of each kind, none a power of two. A negative grid is empty.
vyre.func @main(%out: read_write u32[%a, %b, %c, 2, 3, 5], %short: index) {
  %one = const 1 : u32
  %rows = sub %b, %short : index
  %columns = sub %c, %short : index
  dispatch (%i, %j, %k) in (%a, %rows, %columns) local (%x, %y, %z) in (2, 3, 5) {
    %v = load %out[%i, %j, %k, %x, %y, %z] : u32
    %w = add %v, %one : u32
    store %w, %out[%i, %j, %k, %x, %y, %z] : u32
  }
}

//! case many-workgroups
//! covers dispatch
//! run a=70000 b=1 c=1 -> wrong=[0]
//! run a=1 b=70000 c=1 -> wrong=[0]
//! run a=1 b=1 c=70000 -> wrong=[0]
//! sweep a=2 b=65537 c=1 -> wrong=[0]
// More than some devices allow on an axis.
vyre.func @main(%out: read_write index[%a, %b, %c], %wrong: write bool[%a, %b, %c]) {
  %one = const 1 : index
  dispatch (%i, %j, %k) in (%a, %b, %c) local (%lane) in (1) {
    %ij = add %i, %j : index
    %ijk = add %ij, %k : index
    %v = add %ijk, %one : index
    store %v, %out[%i, %j, %k] : index
  }
  map (%i, %j, %k) in (%a, %b, %c) {
    %ij = add %i, %j : index
    %ijk = add %ij, %k : index
    %expected = add %ijk, %one : index
    %v = load %out[%i, %j, %k] : index
    %differs = ne %v, %expected : index
    store %differs, %wrong[%i, %j, %k] : bool
  }
}

//! case rotation
//! covers barrier dispatch
//! types u8 f32
//! with SIZE=1|33|256
//! run n=3 rounds=0|1|5
// Barriers in a loop and a branch, with values, a private buffer and a count of
// trips that live across them.
vyre.func @main(%x: read_write !T[%n, $SIZE], %rounds: index) {
  %zero = const 0 : index
  %one = const 1 : index
  %two = const 2 : index
  %size = const $SIZE : index
  dispatch (%group) in (%n) local (%lane) in ($SIZE) {
    %tile = workgroup_alloc [$SIZE] : !T
    %mine = alloc [%two] : !T
    %start = load %x[%group, %lane] : !T
    %trips = add %rounds, %group : index
    %last = for %round = %zero to %trips carry(%v = %start : !T) {
      store %v, %tile[%lane] : !T
      %parity = and %round, %one : index
      store %v, %mine[%parity] : !T
      barrier
      %ahead = add %lane, %one : index
      %partner = rem %ahead, %size : index
      %theirs = load %tile[%partner] : !T
      barrier
      %odd = eq %parity, %one : index
      %w = if %odd -> !T {
        store %theirs, %tile[%lane] : !T
        barrier
        %first = load %tile[%zero] : !T
        barrier
        yield %first : !T
      } else {
        yield %theirs : !T
      }
      %next = call @mix(%v, %w) : (!T, !T) -> !T
      yield %next : !T
    }
    %kept = load %mine[%one] : !T
    %r = add %last, %kept : !T
    store %r, %x[%group, %lane] : !T
  }
}

//! case tree-in-a-workgroup
//! covers barrier
//! types i32 f32
//! with SIZE=128|1024
//! run limit n=1|2|33|127|128 x=[1] -> totals=[n]
//! run limit n=1000
// The loop is a `while`, and fewer invocations work on each trip.
vyre.func @main(%x: !T[%n], %totals: write !T[2]) {
  %zero = const 0 : index
  %two = const 2 : index
  %size = const $SIZE : index
  dispatch (%group) in (%two) local (%lane) in ($SIZE) {
    %tile = workgroup_alloc [$SIZE] : !T
    %v = load %x[%lane] : !T
    store %v, %tile[%lane] : !T
    %end = while (%width = %size : index) {
      barrier
      %half = div %width, %two : index
      %more = gt %half, %zero : index
      condition %more, %half : index
    } do (%half : index) {
      %active = lt %lane, %half : index
      if %active {
        %partner = add %lane, %half : index
        %a = load %tile[%lane] : !T
        %b = load %tile[%partner] : !T
        %s = add %a, %b : !T
        store %s, %tile[%lane] : !T
      }
      yield %half : index
    }
    %reader = eq %lane, %two : index
    if %reader {
      %total = load %tile[%zero] : !T
      store %total, %totals[%group] : !T
    }
  }
}

//! case barrier-orders-device-memory
//! covers barrier
//! types u8 f32
//! run n=1|5 trips=[0,1,2]
// The count of trips is the same across a workgroup, but comes from memory.
vyre.func @main(%x: read_write !T[%n, 8, 12], %trips: index[%n]) {
  %zero = const 0 : index
  %seven = const 7 : index
  %eleven = const 11 : index
  dispatch (%group) in (%n) local (%row, %column) in (8, 12) {
    %extra = load %trips[%group] : index
    %minus = const -1 : index
    for %round = %minus to %extra {
      %p = sub %seven, %row : index
      %q = sub %eleven, %column : index
      %mine = load %x[%group, %row, %column] : !T
      %theirs = load %x[%group, %p, %q] : !T
      barrier
      %v = call @mix(%mine, %theirs) : (!T, !T) -> !T
      store %v, %x[%group, %row, %column] : !T
      barrier
    }
  }
}

//! case divergent-branch
//! covers barrier
//! divergent
//! run
vyre.func @main(%n: index) {
  %zero = const 0 : index
  %two = const 2 : index
  dispatch (%group) in (%n) local (%lane) in (64) {
    %parity = rem %lane, %two : index
    %even = eq %parity, %zero : index
    if %even { barrier }
  }
}

//! case divergent-loop
//! covers barrier
//! divergent
//! run
vyre.func @main(%n: index) {
  %zero = const 0 : index
  dispatch (%group) in (%n) local (%lane) in (64) {
    for %i = %zero to %lane { barrier }
  }
}

//! case double-buffering
//! covers barrier workgroup_alloc
//! types u32
//! run rounds=0|1|2|5 steps=1|64
// One half of the workgroup's memory is read while the other is filled.
vyre.func @main(%x: !T[6, 64], %y: write !T[64], %rounds: index, %steps: index) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %zero = const 0 : !T
  dispatch (%group) in (%c1) local (%id) in (64) {
    %halves = workgroup_alloc [2, 64] : !T
    %first = load %x[%c0, %id] : !T
    store %first, %halves[%c0, %id] : !T
    barrier
    %total = for %round = %c0 to %rounds carry(%sum = %zero : !T) {
      %half = and %round, %c1 : index
      %following = add %round, %c1 : index
      %other = and %following, %c1 : index
      %fetched = load %x[%following, %id] : !T
      %next = for %step = %c0 to %steps carry(%partial = %sum : !T) {
        %v = load %halves[%half, %step] : !T
        %mixed = call @mix(%partial, %v) : (!T, !T) -> !T
        yield %mixed : !T
      }
      store %fetched, %halves[%other, %id] : !T
      barrier
      yield %next : !T
    }
    store %total, %y[%id] : !T
  }
}
