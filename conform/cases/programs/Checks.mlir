// `check` reports the first failure in reference order. In these programs the
// check with code 1 fails from position `one` onwards, and that with code 2
// from position `two`, so most runs have many failures to choose from.

//! helper both
vyre.func @both(%position: index, %one: index, %two: index) {
  %first = lt %position, %one : index
  check %first, 1 "the first check"
  %second = lt %position, %two : index
  check %second, 2 "the second check"
}

//! case check-at-the-top
//! covers check
//! run one=5 two=5 n=3 m=3 x=[1]
//! run one=0 two=0|5 n=3 m=3 x=[1] -> fails=1
//! run one=5 two=0 n=3 m=3|4 x=[0] -> fails=2
//! run one=5 two=5 n=3 m=3|4 x=[0] -> fails=4294967295
//! run one=5 two=5 n=3 m=4 x=[1] -> fails=0
vyre.func @main(%one: index, %two: index, %x: bool[%n], %y: bool[%m]) {
  %zero = const 0 : index
  call @both(%zero, %one, %two) : (index, index, index)
  %flag = load %x[%zero] : bool
  check %flag, 4294967295 "read from memory"
  call @same(%x, %y) : (bool[?], bool[?])
}
vyre.func @same(%x: bool[%n], %y: bool[%n]) {
}

//! case check-in-a-loop
//! covers check
//! run n=50 one=50 two=50
//! run n=50 one=7 two=7|8 -> fails=1
//! run n=50 one=8|50 two=7 -> fails=2
vyre.func @main(%one: index, %two: index, %x: read_write u32[%n]) {
  %zero = const 0 : index
  for %i = %zero to %n {
    call @both(%i, %one, %two) : (index, index, index)
    %v = cast %i : index to u32
    store %v, %x[%i] : u32
  }
}

//! case check-ends-a-loop
//! covers check
//! run one=9 two=10 -> fails=1
//! run one=10 two=9 -> fails=2
// Nothing else would end it.
vyre.func @main(%one: index, %two: index, %x: write index[1]) {
  %zero = const 0 : index
  %step = const 1 : index
  %always = const true : bool
  %end = while (%i = %zero : index) {
    call @both(%i, %one, %two) : (index, index, index)
    condition %always, %i : index
  } do (%i : index) {
    store %i, %x[%zero] : index
    %next = add %i, %step : index
    yield %next : index
  }
}

//! case check-in-a-map
//! covers check
//! run m=70 n=301 one=21070 two=21070
//! run m=0 n=301 one=0 two=0
//! run m=70 n=301 one=0|300|9000 two=9000|9001 -> fails=1
//! run m=70 n=301 one=9001|21070 two=0|300|9000 -> fails=2
//! run m=70 n=301 one=21070 two=21069 -> fails=2
vyre.func @main(%one: index, %two: index, %x: write index[%m, %n]) {
  map (%i, %j) in (%m, %n) {
    %row = mul %i, %n : index
    %position = add %row, %j : index
    call @both(%position, %one, %two) : (index, index, index)
    store %position, %x[%i, %j] : index
  }
}

//! case check-in-successive-maps
//! covers check
//! run n=600 one=599 two=0 -> fails=1
//! run n=600 one=600 two=0|599 -> fails=2
// Fusing the two must not let the second fail first.
vyre.func @main(%one: index, %two: index, %x: read_write index[%n]) {
  map (%i) in (%n) {
    %fine = lt %i, %one : index
    check %fine, 1 "the first map"
    store %i, %x[%i] : index
  }
  map (%i) in (%n) {
    %v = load %x[%i] : index
    %fine = lt %v, %two : index
    check %fine, 2 "the second map"
  }
}

//! case check-in
//! covers check
//! with FORM=reduce|contract
//! run n=5000 one=5000 two=5000
//! run n=5000 one=1|129|4500 two=4500|4501 -> fails=1
//! run n=5000 one=4501 two=1|129|4500 -> fails=2
// The result is unused, and the checks must still run.
vyre.func @main(%one: index, %two: index, %x: u32[%n]) {
  call @$FORM(%one, %two, %n) : (index, index, index)
}
vyre.func @reduce(%one: index, %two: index, %n: index) {
  %r = reduce halving (%i) in (%n) init(%n : index) {
    call @both(%i, %one, %two) : (index, index, index)
    yield %i : index
  } combine (%a, %b) {
    %s = add %a, %b : index
    yield %s : index
  }
}
vyre.func @contract(%one: index, %two: index, %n: index) {
  %r = contract blocked (%i) in (%n) init(%n : index) {
    call @both(%i, %one, %two) : (index, index, index)
    yield %i : index
  } combine (%a, %b) {
    %s = add %a, %b : index
    yield %s : index
  }
}

//! case check-in-a-scan
//! covers check
//! run n=5000 one=5000 two=5000 three=5000
//! run n=5000 one=4999 two=5000 three=0 -> fails=1
//! run n=5000 one=4098 two=17|4097 three=0 -> fails=2
//! run n=5000 one=5000 two=5000 three=0|4999 -> fails=3
// Every body comes before any `then`.
vyre.func @main(%one: index, %two: index, %three: index, %x: write index[%n]) {
  scan (%i) in (%n) {
    call @both(%i, %one, %two) : (index, index, index)
    yield %i : index
  } combine (%a, %b) {
    %s = add %a, %b : index
    yield %s : index
  } then (%i, %prefix) {
    %fine = lt %i, %three : index
    check %fine, 3 "the consumer"
    store %prefix, %x[%i] : index
  }
}

//! case check-in-a-scatter
//! covers check
//! with ORDER=sequential|blocked
//! run n=2100 m=7 keys=~-1..7 one=2100 two=2100
//! run n=2100 m=0|7 keys=~-1..7 one=5|1500 two=1501 -> fails=1
//! run n=2100 m=0|7 keys=~-1..7 one=1501 two=5|1500 -> fails=2
// A term that is dropped is still checked.
vyre.func @main(%one: index, %two: index, %keys: index[%n], %x: read_write u32[%m]) {
  scatter $ORDER (%i) in (%n) into(%x : u32[?]) {
    call @both(%i, %one, %two) : (index, index, index)
    %key = load %keys[%i] : index
    %v = cast %i : index to u32
    yield %key, %v : index, u32
  } combine (%a, %b) {
    %s = call @mix(%a, %b) : (u32, u32) -> u32
    yield %s : u32
  }
}

//! case check-in-pairwise
//! covers check
//! run n=20 one=400 two=400
//! run n=20 one=19|45 two=45|46 -> fails=1
//! run n=20 one=22 two=19 -> fails=2
vyre.func @main(%one: index, %two: index, %x: read_write index[%n]) {
  pairwise (%i, %j) in (%n) into(%x : index[?]) {
    %row = mul %i, %n : index
    %position = add %row, %j : index
    call @both(%position, %one, %two) : (index, index, index)
    yield %j, %i : index, index
  } combine (%a, %b) {
    %s = add %a, %b : index
    yield %s : index
  }
}

//! case check-in-nested-forms
//! covers check
//! run m=5 n=300 one=1500 two=1500 three=5
//! run m=5 n=300 one=299|640 two=641 three=2 -> fails=1
//! run m=5 n=300 one=641 two=299|640 three=2 -> fails=2
//! run m=5 n=300 one=900 two=900 three=2 -> fails=3
// A row's last check comes before the next row's first.
vyre.func @main(%one: index, %two: index, %three: index, %x: index[%m, %n],
                %sums: write index[%m]) {
  map (%i) in (%m) {
    %row = mul %i, %n : index
    %sum = reduce halving (%j) in (%n) init(%i : index) {
      %position = add %row, %j : index
      call @both(%position, %one, %two) : (index, index, index)
      %v = load %x[%i, %j] : index
      yield %v : index
    } combine (%a, %b) {
      %s = add %a, %b : index
      yield %s : index
    }
    %fine = lt %i, %three : index
    check %fine, 3 "after the row"
    store %sum, %sums[%i] : index
  }
}

//! case check-in-a-dispatch
//! covers check
//! run n=5 one=160 two=160 three=160
//! run n=5 one=70|95 two=96 three=64 -> fails=1
//! run n=5 one=71 two=70 three=64 -> fails=2
//! run n=5 one=96 two=96 three=64|95 -> fails=3
// Within a workgroup, all that precedes a barrier is first. A failed invocation
// must not leave the others waiting.
vyre.func @main(%one: index, %two: index, %three: index, %x: write index[%n, 32]) {
  %size = const 32 : index
  dispatch (%group) in (%n) local (%lane) in (32) {
    %start = mul %group, %size : index
    %position = add %start, %lane : index
    call @both(%position, %one, %two) : (index, index, index)
    barrier
    %fine = lt %position, %three : index
    check %fine, 3 "after the barrier"
    store %position, %x[%group, %lane] : index
  }
}

// Iteration 1 fails, and must not go on to overwrite the element of iteration 0.
//! case check-stops-writes
//! covers check
//! run n=4 -> fails=1
vyre.func @main(%y: read_write index[%n]) {
  %targets = array [0, 0, 2, 3] : index
  map (%i) in (%n) {
    %target = load %targets[%i] : index
    %own = eq %target, %i : index
    check %own, 1
    store %i, %y[%target] : index
    %back = load %y[%i] : index
    %kept = eq %back, %i : index
    check %kept, 2
  }
}

// The invocation that fails skips the loop that counts the barriers.
//! case check-keeps-barriers-together
//! covers check
//! run n=3 bad=0|40 -> fails=1
//! run n=3 bad=64 -> fails=2
vyre.func @main(%n: index, %bad: index) {
  %zero = const 0 : index
  %one = const 1 : index
  dispatch (%group) in (%one) local (%id) in (64) {
    %good = ne %id, %bad : index
    check %good, 1
    %trips = for %i = %zero to %n carry(%sum = %zero : index) {
      %next = add %sum, %i : index
      yield %next : index
    }
    for %trip = %zero to %trips {
      barrier
      %other = ne %id, %zero : index
      check %other, 2
    }
  }
}

//! helper count_to_100
vyre.func @count_to_100(%step: index) -> index {
  %zero = const 0 : index
  %end = const 100 : index
  %last = while (%k = %zero : index) {
    %more = lt %k, %end : index
    condition %more, %k : index
  } do (%k : index) {
    %next = add %k, %step : index
    yield %next : index
  }
  return %last : index
}

// A step of 0 would never end the loop of `then`, or of the combiner. Mesa 22
// runs the combiner's loop in idle lanes too, until its cap on trips.
//! case check-protects-a-scan
//! covers check
//! run n=4 x=[3]
//! run n=4 x=[0] -> fails=1
vyre.func @main(%x: index[%n], %y: write index[%n]) {
  %zero = const 0 : index
  scan (%i) in (%n) {
    %step = load %x[%i] : index
    %positive = gt %step, %zero : index
    check %positive, 1
    yield %step : index
  } combine (%a, %b) {
    %sum = add %a, %b : index
    yield %sum : index
  } then (%i, %prefix) {
    %last = call @count_to_100(%prefix) : (index) -> index
    store %last, %y[%i] : index
  }
}

//! case check-protects-a-combiner
//! covers check
//! run n=1|8 x=[7] limit
//! run n=1|8 x=[0] limit -> fails=1
vyre.func @main(%x: index[%n]) -> index {
  %zero = const 0 : index
  %result = reduce (%i) in (%n) init(%zero : index) {
    %step = load %x[%i] : index
    %positive = gt %step, %zero : index
    check %positive, 1
    yield %step : index
  } combine (%a, %b) {
    %last = call @count_to_100(%b) : (index) -> index
    yield %last : index
  }
  return %result : index
}

// With a step of 0 the barrier is never reached.
//! case check-ends-a-loop-of-barriers
//! covers check
//! run step=30
//! run step=0 -> fails=1
vyre.func @main(%step: index) {
  %zero = const 0 : index
  %one = const 1 : index
  %end = const 100 : index
  dispatch (%group) in (%one) local (%id) in (8) {
    %positive = gt %step, %zero : index
    check %positive, 1
    %last = while (%k = %zero : index) {
      %more = lt %k, %end : index
      condition %more, %k : index
    } do (%k : index) {
      %later = gt %k, %zero : index
      if %later { barrier }
      %next = add %k, %step : index
      yield %next : index
    }
  }
}
