// The shapes for which a compiler is likely to have a schedule of its own, at
// sizes on both sides of where it might change from one to the next.

//! case row-chain
//! covers map reduce
//! types u32 f32 f64
//! sweep m=19 n=1|15|17|64|65|68|256|300
//! sweep m=3 n=1000|4096|4097
//! sweep limit m=1 n=65793
// Each pass reads what the one before stored, and one lane stores for the row.
vyre.func @main(%x: !T[%m, %n], %gain: !T[%n], %y: read_write !T[%m, %n],
                %totals: read_write !T[%m]) {
  map (%i) in (%m) {
    %start = load %totals[%i] : !T
    %first = reduce halving (%j) in (%n) init(%start : !T) {
      %v = load %x[%i, %j] : !T
      %w = sub %v, %start : !T
      store %w, %y[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
    %top = reduce adjacent (%j) in (%n) init(%first : !T) {
      %v = load %y[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = max %a, %b : !T
      yield %s : !T
    }
    store %first, %totals[%i] : !T
    map (%j) in (%n) {
      %v = load %y[%i, %j] : !T
      %g = load %gain[%j] : !T
      %w = mul %v, %g : !T
      %z = add %w, %top : !T
      store %z, %y[%i, %j] : !T
    }
  }
}

//! case triangular-rows
//! covers map reduce
//! types u32
//! sweep m=1|40|300
vyre.func @main(%x: !T[%m, %m], %y: write !T[%m, %m]) {
  %zero = const 0 : !T
  map (%i) in (%m) {
    %total = reduce halving (%j) in (%i) init(%zero : !T) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
    map (%j) in (%m) {
      %v = load %x[%i, %j] : !T
      %w = add %v, %total : !T
      store %w, %y[%i, %j] : !T
    }
  }
}

//! case row-reads-its-neighbours
//! covers map reduce scan
//! types u32
//! sweep m=3 n=1|33|257|2049|4097
// What one lane stores, another loads.
vyre.func @main(%x: !T[%m, %n], %y: read_write !T[%m, %n], %z: write !T[%m, %n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %last = sub %n, %c1 : index
  map (%i) in (%m) {
    %cell = alloc [%c1] : !T
    scan (%j) in (%n) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    } then (%j, %prefix) {
      store %prefix, %y[%i, %j] : !T
    }
    %start = load %cell[%c0] : !T
    %total = reduce adjacent (%j) in (%n) init(%start : !T) {
      %v = load %y[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
    store %total, %cell[%c0] : !T
    map (%j) in (%n) {
      %mirror = sub %last, %j : index
      %v = load %y[%i, %mirror] : !T
      %t = load %cell[%c0] : !T
      %w = add %v, %t : !T
      store %w, %z[%i, %j] : !T
    }
  }
}

//! case columns
//! covers map reduce contract
//! types u32 f32
//! sweep m=0|1|7|9|300 n=70
//! sweep m=17 n=2100
vyre.func @main(%x: !T[%m, %n], %tree: read_write !T[%n], %chain: read_write !T[%n]) {
  map (%j) in (%n) {
    %start = load %tree[%j] : !T
    %total = reduce halving (%i) in (%m) init(%start : !T) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
    store %total, %tree[%j] : !T
  }
  // Its own neighbour's start keeps this map apart from the other.
  %c0 = const 0 : index
  %start = load %tree[%c0] : !T
  map (%j) in (%n) {
    %total = contract sequential (%i) in (%m) init(%start : !T) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
    store %total, %chain[%j] : !T
  }
}

//! case product-layouts
//! covers contract
//! types f32
//! with A=%i,%p|%p,%i B=%p,%j|%j,%p
//! sweep s=1 m=1|7|55 n=5|70 k=0|19
//! sweep s=1 m=13 n=260 k=270
//! sweep s=1 m=20 n=20 k=130 a=[1.0e-20,3.0e-19,-2.0e-21] b=[1.0e-20,-7.0e-20] c=[0] bias=[0]
// Every operand is square, so that either layout is within bounds.
vyre.func @main(%a: !T[300, 300], %b: !T[300, 300], %bias: !T[%n], %k: index,
                %c: read_write !T[%s, %m, %n]) {
  %zero = const 0.0 : !T
  map (%batch, %i, %j) in (%s, %m, %n) {
    %old = load %c[%batch, %i, %j] : !T
    %sum = contract sequential (%p) in (%k) init(%old : !T) {
      %x = load %a[$A] : !T
      %y = load %b[$B] : !T
      yield %x, %y : !T, !T
    } fused
    %shift = load %bias[%j] : !T
    %shifted = add %sum, %shift : !T
    %result = max %shifted, %zero : !T
    store %result, %c[%batch, %i, %j] : !T
  }
}

//! case product-of-many-tiles
//! covers contract
//! types u32 f32
//! sweep s=96 m=33 n=34 k=17
//! sweep s=96 m=65 n=66 k=9
//! sweep s=48 m=9 n=257 k=17
//! sweep s=1 m=500 n=20 k=3
vyre.func @main(%a: !T[%s, %m, %k], %b: !T[%k, %n], %c: write !T[%s, %m, %n]) {
  %zero = const 0 : !T
  map (%batch, %i, %j) in (%s, %m, %n) {
    %sum = contract sequential (%p) in (%k) init(%zero : !T) {
      %x = load %a[%batch, %i, %p] : !T
      %y = load %b[%p, %j] : !T
      %term = mul %x, %y : !T
      yield %term : !T
    } combine (%so_far, %term) {
      %next = sub %term, %so_far : !T
      yield %next : !T
    }
    store %sum, %c[%batch, %i, %j] : !T
  }
}

//! case shortest-paths
//! covers for
//! types i32 f64
//! sweep n=1|9|40
// A product over another semiring, which also keeps where each minimum was.
vyre.func @main(%d: !T[%n, %n], %best: write !T[%n, %n], %via: write index[%n, %n]) {
  %c0 = const 0 : index
  map (%i, %j) in (%n, %n) {
    %direct = load %d[%i, %j] : !T
    %r:2 = for %p = %c0 to %n carry(%least = %direct : !T, %at = %j : index) {
      %x = load %d[%i, %p] : !T
      %y = load %d[%p, %j] : !T
      %length = add %x, %y : !T
      %shorter = lt %length, %least : !T
      %next = select %shorter, %length, %least : !T
      %where = select %shorter, %p, %at : index
      yield %next, %where : !T, index
    }
    store %r#0, %best[%i, %j] : !T
    store %r#1, %via[%i, %j] : index
  }
}

//! case second-moments
//! covers contract
//! types f32
//! sweep n=0|1|1024|1025|3100 d=5
//! sweep n=18500 d=3
vyre.func @main(%x: !T[%n, %d], %moments: read_write !T[%d, %d]) {
  map (%i, %j) in (%d, %d) {
    %old = load %moments[%i, %j] : !T
    %sum = contract blocked (%p) in (%n) init(%old : !T) {
      %u = load %x[%p, %i] : !T
      %v = load %x[%p, %j] : !T
      yield %u, %v : !T, !T
    } fused
    store %sum, %moments[%i, %j] : !T
  }
}

//! case window-at-the-edge
//! covers load store
//! types u32
//! run size=40 m=5 n=8 pitch=8|7|9|-8 shift=0|1|-1
//! run size=40 m=3 n=8 pitch=-2147483648|2147483647 shift=0
// The whole window is in bounds or just beyond, in 32-bit arithmetic that may
// wrap back in.
vyre.func @main(%x: !T[%size], %y: write !T[%m, %n], %pitch: i32, %shift: i32) {
  map (%i, %j) in (%m, %n) {
    %row = cast %i : index to i32
    %column = cast %j : index to i32
    %start = mul %row, %pitch : i32
    %within = add %start, %column : i32
    %narrow = add %within, %shift : i32
    %position = cast %narrow : i32 to index
    %v = load %x[%position] : !T
    store %v, %y[%i, %j] : !T
  }
}

//! case sizes-from-narrow-integers
//! covers map
//! types i8 u8 i32 u32
//! run n=0|3|100|127 k=0|5|100
vyre.func @main(%n: !T, %k: !T, %y: write u8[300]) {
  %one = const 1 : u8
  %sum = add %n, %k : !T
  %flipped = not %k : !T
  %product = mul %sum, %flipped : !T
  %negated = neg %product : !T
  %wide = cast %negated : !T to index
  %low = const -3 : index
  %count = sub_sat %wide, %low : index
  %most = const 300 : index
  %extent = min %count, %most : index
  map (%i) in (%extent) {
    store %one, %y[%i] : u8
  }
}

//! case many-sources-few-bins
//! covers scatter
//! types u32 i64
//! with OP=add|min|and
//! sweep bins=1|50 n=140000 keys=~-1..50
//! sweep bins=5000 n=140000 keys=~0..5100
vyre.func @main(%keys: i16[%n], %x: !T[%n], %totals: read_write !T[%bins]) {
  scatter sequential (%i) in (%n) into(%totals : !T[?]) {
    %narrow = load %keys[%i] : i16
    %key = cast %narrow : i16 to index
    %v = load %x[%i] : !T
    yield %key, %v : index, !T
  } combine (%a, %b) {
    %s = $OP %a, %b : !T
    yield %s : !T
  }
}

//! case scan-of-many-tiles
//! covers scan
//! types u32
//! sweep n=540000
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

//! case sums-by-cluster
//! covers scatter
//! types u32 f32
//! sweep n=0|5|1025|5000 k=7 d=3|19 keys=~-1..7
//! sweep n=5000 k=2000 d=2 keys=~0..2000
//! sweep n=270000 k=2 d=1 keys=~0..1
// Blocks that have no term for an element take no part in its tree.
vyre.func @main(%keys: i16[%n], %x: !T[%n, %d], %sums: read_write !T[%k, %d]) {
  %columns = transpose %sums axes [1, 0] : !T[?, ?]
  map (%j) in (%d) {
    %column = pick %columns[%j] : !T[?, ?]
    scatter blocked (%i) in (%n) into(%column : !T[?]) {
      %narrow = load %keys[%i] : i16
      %key = cast %narrow : i16 to index
      %v = load %x[%i, %j] : !T
      yield %key, %v : index, !T
    } combine (%a, %b) {
      %s = call @mix(%a, %b) : (!T, !T) -> !T
      yield %s : !T
    }
  }
}

//! case floats-round-a-loop-of-forms
//! covers for if
//! types f32 bf16
//! run n=5 steps=0|1|4
// The two change places each trip.
vyre.func @main(%x: read_write !T[%n], %p: !T, %q: !T, %steps: index) -> (!T, !T) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %r:2 = for %step = %c0 to %steps carry(%first = %p : !T, %second = %q : !T) {
    %is_odd = eq %step, %c1 : index
    %next = if %is_odd -> !T {
      %square = dot %x, %x : !T
      yield %square : !T
    } else {
      yield %first : !T
    }
    map (%i) in (%n) {
      %v = load %x[%i] : !T
      %w = fma %v, %first, %second : !T
      store %w, %x[%i] : !T
    }
    yield %second, %next : !T, !T
  }
  return %r#0, %r#1 : !T, !T
}

//! case causal-scores
//! covers map contract
//! types f32
//! sweep heads=2 n=1|5|70 d=0|9
// The other half of each square keeps its bytes.
vyre.func @main(%q: !T[%n, %heads, %d], %k: !T[%n, %d], %scores: read_write !T[%heads, %n, %n]) {
  %zero = const 0 : !T
  %c1 = const 1 : index
  map (%h, %i) in (%heads, %n) {
    %seen = add %i, %c1 : index
    map (%j) in (%seen) {
      %sum = contract sequential (%e) in (%d) init(%zero : !T) {
        %x = load %q[%i, %h, %e] : !T
        %y = load %k[%j, %e] : !T
        yield %x, %y : !T, !T
      } fused
      store %sum, %scores[%h, %i, %j] : !T
    }
  }
}

//! case nearest-neighbour
//! covers map for
//! types f32 i32
//! sweep n=1|300 k=0|2|7 d=5
//! sweep n=1100 k=300 d=1
vyre.func @main(%points: !T[%n, %d], %centres: !T[%k, %d], %nearest: write index[%n]) {
  %c0 = const 0 : index
  %zero = const 0 : !T
  %far = const 1000000 : !T
  map (%p) in (%n) {
    %best:2 = for %c = %c0 to %k carry(%least = %far : !T, %at = %k : index) {
      %distance = for %j = %c0 to %d carry(%sum = %zero : !T) {
        %x = load %points[%p, %j] : !T
        %y = load %centres[%c, %j] : !T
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

//! case output-beyond-any-cache
//! covers map
//! types u64
//! sweep m=4100 n=1029
// No row starts where the one before did in a cache line.
vyre.func @main(%x: !T[%n], %y: write !T[%m, %n]) {
  map (%i, %j) in (%m, %n) {
    %v = load %x[%j] : !T
    store %v, %y[%i, %j] : !T
  }
}

//! case interleaved
//! covers load store
//! types u8 f32 u64
//! with STRIDE=2|3|4
//! run n=1|16|37|64
// The last element that each access reaches is the last of its buffer.
vyre.func @main(%x: !T[%n, $STRIDE], %y: read_write !T[%n, $STRIDE], %clamped: write !T[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %count = const $STRIDE : index
  %last = sub %count, %c1 : index
  %total = mul %n, %count : index
  %flat = reshape %x sizes [%total] : !T[?, ?]
  map (%i) in (%n) {
    %v = load %x[%i, %last] : !T
    store %v, %y[%i, %last] : !T
    %before = sub %i, %count : index
    %within = max %before, %c0 : index
    %w = load %flat[%within] : !T
    store %w, %clamped[%i] : !T
  }
}

//! case turned-over
//! covers load store
//! types u16 f32
//! sweep s=2 m=1|70 n=17|130
vyre.func @main(%x: !T[%m, %s, %n], %y: write !T[%n, %s, %m]) {
  map (%i, %batch, %j) in (%m, %s, %n) {
    %v = load %x[%i, %batch, %j] : !T
    store %v, %y[%j, %batch, %i] : !T
  }
}

//! case triangle-of-moments
//! covers contract
//! types f32
//! sweep n=0|7|1030 d=1|9
vyre.func @main(%x: !T[%d, %n], %moments: read_write !T[%d, %d]) {
  map (%i) in (%d) {
    map (%j) in (%i) {
      %old = load %moments[%i, %j] : !T
      %sum = contract blocked (%p) in (%n) init(%old : !T) {
        %u = load %x[%i, %p] : !T
        %v = load %x[%j, %p] : !T
        yield %u, %v : !T, !T
      } fused
      store %sum, %moments[%i, %j] : !T
    }
  }
}
