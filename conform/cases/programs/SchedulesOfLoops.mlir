// More shapes that a compiler is likely to have a schedule for: those with plain
// combiners, which let it pad and reorder, and those whose loops it may regroup.

//! case padded-rows
//! covers map reduce
//! types i8 u32 f16 f32 f64
//! sweep m=67 n=0|1|4|36|63|64|68|256|300
//! sweep m=7 n=700|1000|1276|4096
//! sweep m=67 n=4|60|260 x=any
//! sweep m=3 n=4|8|260 x=[0]
// An idle lane must count for nothing, whether all elements are below zero, are
// zeros of one sign, or are NaNs.
vyre.func @main(%x: !T[%m, %n], %starts: !T[%m], %y: read_write !T[%m, %n],
                %totals: write !T[%m, 3]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  map (%i) in (%m) {
    %start = load %starts[%i] : !T
    %lowered = neg %start : !T
    %range:2 = reduce halving (%j) in (%n) init(%start, %lowered : !T, !T) {
      %v = load %x[%i, %j] : !T
      %w = neg %v : !T
      yield %v, %w : !T, !T
    } combine (%a, %b, %c, %d) {
      %least = min %a, %c : !T
      %most = max %b, %d : !T
      yield %least, %most : !T, !T
    }
    %total = reduce halving (%j) in (%n) init(%range#1 : !T) {
      %v = load %x[%i, %j] : !T
      %w = neg %v : !T
      store %w, %y[%i, %j] : !T
      yield %w : !T
    } combine (%a, %b) {
      %s = add %a, %b : !T
      yield %s : !T
    }
    map (%j) in (%n) {
      %v = load %y[%i, %j] : !T
      %w = div %v, %total : !T
      store %w, %y[%i, %j] : !T
    }
    store %range#0, %totals[%i, %c0] : !T
    store %range#1, %totals[%i, %c1] : !T
    store %total, %totals[%i, %c2] : !T
  }
}

//! case padded-rows-from-constants
//! covers map reduce
//! types f16 f32 f64
//! with OP=add|min|max
//! sweep m=19 n=0|1|36|64|68|300
//! sweep m=19 n=4|60|260 x=any
//! sweep m=3 n=4|260 x=[0]
// Unlike in `padded-rows`, no NaN that keeps its bits can reach the result. So the
// combiner need not make its NaNs canonical, and stays one op with a neutral element.
vyre.func @main(%x: !T[%m, %n], %totals: write !T[%m]) {
  %start = const -0.0 : !T
  map (%i) in (%m) {
    %total = reduce halving (%j) in (%n) init(%start : !T) {
      %v = load %x[%i, %j] : !T
      %w = neg %v : !T
      yield %w : !T
    } combine (%a, %b) {
      %s = $OP %a, %b : !T
      yield %s : !T
    }
    store %total, %totals[%i] : !T
  }
}

//! case all-pairs
//! covers map for
//! types u32 f32
//! sweep m=255 n=1031 k=2
//! sweep m=2 n=70 k=0|15|16|17|50
vyre.func @main(%own: !T[%m, %n], %others: !T[%m, %k, 2], %y: write !T[%m, %n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  map (%i, %j) in (%m, %n) {
    %x = load %own[%i, %j] : !T
    %sum = for %p = %c0 to %k carry(%so_far = %x : !T) {
      %place = load %others[%i, %p, %c0] : !T
      %weight = load %others[%i, %p, %c1] : !T
      %gap = sub %place, %x : !T
      %term = mul %gap, %weight : !T
      %next = sub %term, %so_far : !T
      yield %next : !T
    }
    store %sum, %y[%i, %j] : !T
  }
}

//! case loop-reads-what-it-wrote
//! covers for load store
//! types u32
//! sweep n=1|31|32|33|100 first=0|3|200
vyre.func @main(%x: !T[%n], %y: read_write !T[%n], %first: index) -> !T {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %zero = const 0 : !T
  %whole = for %i = %c0 to %n carry(%sum = %zero : !T) {
    %v = load %x[%i] : !T
    %old = load %y[%c0] : !T
    %next = mul %sum, %old : !T
    %more = add %next, %v : !T
    store %more, %y[%i] : !T
    yield %more : !T
  }
  %part = for %i = %first to %n carry(%sum = %whole : !T) {
    %before = sub %i, %c1 : index
    %v = load %y[%before] : !T
    %next = sub %v, %sum : !T
    store %next, %y[%i] : !T
    yield %next : !T
  }
  return %part : !T
}

//! case clamped-window
//! covers load min max
//! types u8 f32
//! sweep m=3 n=1|2|17|100 reach=0|1|20|-3
//! sweep m=2 n=100 reach=9223372036854775807|9223372036854775757|-9223372036854775807
// An index may wrap before it is clamped.
vyre.func @main(%x: !T[%m, %n], %y: write !T[%m, %n], %reach: index) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %last = sub %n, %c1 : index
  map (%i, %j) in (%m, %n) {
    %before = sub %j, %reach : index
    %left = max %c0, %before : index
    %after = add %j, %reach : index
    %raised = max %after, %c0 : index
    %right = min %raised, %last : index
    %a = load %x[%i, %left] : !T
    %b = load %x[%i, %right] : !T
    %difference = sub %a, %b : !T
    store %difference, %y[%i, %j] : !T
  }
}

//! case sums-by-key
//! covers scatter
//! types f16 f32 f64
//! sweep n=0|15|16|1041|5000 k=5 keys=~-1..5
//! sweep n=40000 k=64|65|256|257|512|513 keys=~-1..513
//! sweep n=3000 k=9 keys=~0..7 x=any
vyre.func @main(%keys: i16[%n], %x: !T[%n], %sums: read_write !T[%k]) {
  scatter blocked (%i) in (%n) into(%sums : !T[?]) {
    %narrow = load %keys[%i] : i16
    %key = cast %narrow : i16 to index
    %v = load %x[%i] : !T
    yield %key, %v : index, !T
  } combine (%a, %b) {
    %s = add %a, %b : !T
    yield %s : !T
  }
}

//! case column-sums-by-key
//! covers scatter
//! types f32
//! sweep n=17|2100 k=7|70 d=3|37 keys=~-1..70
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
      %s = add %a, %b : !T
      yield %s : !T
    }
  }
}
