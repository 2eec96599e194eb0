// Programs that look like those for which a compiler has a schedule, but lack
// something that the schedule may count on.

//! case sums-beyond-a-view
//! covers scatter
//! types f32
//! sweep n=40|1100 k=3 m=9|70|300 keys=~-1..9
// A term that the view's source has no place for is dropped from both.
vyre.func @main(%keys: i16[%n], %x: !T[%n], %short: read_write !T[%k],
                %sums: read_write !T[%m]) {
  %c0 = const 0 : index
  %long = slice %short offsets [%c0] sizes [%m] : !T[?]
  scatter blocked (%i) in (%n) into(%long, %sums : !T[?], !T[?]) {
    %narrow = load %keys[%i] : i16
    %key = cast %narrow : i16 to index
    %v = load %x[%i] : !T
    yield %key, %v, %v : index, !T, !T
  } combine (%a, %b, %c, %d) {
    %first = add %a, %c : !T
    %second = add %b, %d : !T
    yield %first, %second : !T, !T
  }
}

//! case counter-against-a-narrow-size
//! covers for cast lt
//! types i8 i32
//! sweep m=40 ends=~0..30 sizes=~-5..30
// The comparison is that of a bounds check, but its size is no `index`.
vyre.func @main(%ends: i16[%m], %sizes: !T[%m], %counts: write u32[%m]) {
  %c0 = const 0 : index
  %zero = const 0 : u32
  %least = const -3 : !T
  map (%i) in (%m) {
    %narrow = load %ends[%i] : i16
    %end = cast %narrow : i16 to index
    %given = load %sizes[%i] : !T
    %size = max %given, %least : !T
    %count = for %j = %c0 to %end carry(%so_far = %zero : u32) {
      %place = cast %j : index to u64
      %limit = cast %size : !T to u64
      %within = lt %place, %limit : u64
      %one = cast %within : bool to u32
      %doubled = add %so_far, %so_far : u32
      %next = add %doubled, %one : u32
      yield %next : u32
    }
    store %count, %counts[%i] : u32
  }
}

//! case rows-from-a-table
//! covers map reduce
//! types f32
//! sweep m=1|9 n=1|20|70
// There is no next row to fetch ahead after the last key.
vyre.func @main(%keys: u8[%m], %table: !T[256, %n], %y: write !T[%m, %n]) {
  %zero = const 0.0 : !T
  map (%i) in (%m) {
    %key = load %keys[%i] : u8
    %row = cast %key : u8 to index
    %total = reduce halving (%j) in (%n) init(%zero : !T) {
      %v = load %table[%row, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = add %a, %b : !T
      yield %s : !T
    }
    map (%j) in (%n) {
      %v = load %table[%row, %j] : !T
      %w = div %v, %total : !T
      store %w, %y[%i, %j] : !T
    }
  }
}

//! case search-up-to-a-narrow-count
//! covers map for
//! types f32
//! sweep n=3 k=7|260 d=2
//! sweep limit n=3 k=200 d=2
// The count of candidates wraps, and no bounds check depends on it.
vyre.func @main(%points: !T[%n, %d], %centres: !T[8, %d], %k: index,
                %nearest: write index[%n]) {
  %c0 = const 0 : index
  %c7 = const 7 : index
  %zero = const 0 : !T
  %far = const 1000000 : !T
  map (%p) in (%n) {
    %narrow = cast %k : index to i8
    %wider = cast %narrow : i8 to u16
    %count = cast %wider : u16 to index
    %best:2 = for %c = %c0 to %count carry(%least = %far : !T, %at = %k : index) {
      %centre = and %c, %c7 : index
      %distance = for %j = %c0 to %d carry(%sum = %zero : !T) {
        %x = load %points[%p, %j] : !T
        %y = load %centres[%centre, %j] : !T
        %apart = sub %x, %y : !T
        %square = mul %apart, %apart : !T
        %next = add %sum, %square : !T
        yield %next : !T
      }
      %closer = lt %distance, %least : !T
      %next_least = select %closer, %distance, %least : !T
      %next_at = select %closer, %c, %at : index
      yield %next_least, %next_at : !T, index
    }
    store %best#1, %nearest[%p] : index
  }
}

//! case branch-between-two-loops
//! covers map for if
//! types f32
//! sweep m=20 n=5
// One result of the branch follows the first loop, and the second needs the other.
vyre.func @main(%x: !T[%m, %n], %flags: bool[%m], %gain: !T[%m], %y: write !T[%m]) {
  %c0 = const 0 : index
  %zero = const 0.0 : !T
  map (%i) in (%m) {
    %first = for %j = %c0 to %n carry(%sum = %zero : !T) {
      %v = load %x[%i, %j] : !T
      %next = sub %v, %sum : !T
      yield %next : !T
    }
    %flag = load %flags[%i] : bool
    %chosen:2 = if %flag -> (!T, !T) {
      %g = load %gain[%i] : !T
      yield %first, %g : !T, !T
    } else {
      yield %zero, %zero : !T, !T
    }
    %second = for %j = %c0 to %n carry(%sum = %zero : !T) {
      %v = load %x[%i, %j] : !T
      %w = mul %v, %chosen#1 : !T
      %next = sub %w, %sum : !T
      yield %next : !T
    }
    %both = sub %chosen#0, %second : !T
    store %both, %y[%i] : !T
  }
}

//! case branch-within-a-product
//! covers map for if
//! types f32
//! sweep m=9 n=21 k=19
// One result of the branch is an operand, and the other follows the sum. The branch
// costs too much to become two selects.
vyre.func @main(%a: !T[%m, %k], %b: !T[%k, %n], %restarts: bool[%k], %c: write !T[%m, %n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : !T
  map (%i, %j) in (%m, %n) {
    %total = for %p = %c0 to %k carry(%sum = %zero : !T) {
      %x = load %a[%i, %p] : !T
      %y = load %b[%p, %j] : !T
      %restart = load %restarts[%p] : bool
      %chosen:2 = if %restart -> (!T, !T) {
        %grown = exp %x : !T
        %shrunk = log %grown : !T
        %bounded = erf %shrunk : !T
        yield %bounded, %zero : !T, !T
      } else {
        yield %x, %sum : !T, !T
      }
      %term = mul %chosen#0, %y : !T
      %next = add %chosen#1, %term : !T
      yield %next : !T
    }
    store %total, %c[%i, %j] : !T
  }
}

//! case loop-within-a-triangle
//! covers map contract
//! types f32
//! sweep m=9 d=5
// Above the diagonal, the innermost loop would never end.
vyre.func @main(%x: !T[%m, %d], %y: read_write !T[%m, %m]) {
  %c0 = const 0 : index
  %zero = const 0.0 : !T
  %most = const 9223372036854775807 : index
  map (%i) in (%m) {
    map (%j) in (%i) {
      %sum = contract blocked (%p) in (%d) init(%zero : !T) {
        %v = load %x[%i, %p] : !T
        %gap = sub %i, %j : index
        %trips = and %gap, %most : index
        %w = for %trip = %c0 to %trips carry(%so_far = %v : !T) {
          %next = call @mix(%so_far, %v) : (!T, !T) -> !T
          yield %next : !T
        }
        yield %w, %v : !T, !T
      } fused
      store %sum, %y[%i, %j] : !T
    }
  }
}
