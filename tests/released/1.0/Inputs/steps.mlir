// The source of steps.vya, whose Plans have every kind of step between them.

// Adds weights[i % 3] to each x[i] until their sum reaches the goal, and gives
// the rounds that it took and a copy of x.
vyre.func @main(%goal: i64, %x: read_write i64[%n]) -> (index, i64[?]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c3 = const 3 : index
  %zero = const 0 : i64
  %some = gt %n, %c0 : index
  check %some, 7 "x is empty"
  %weights = array [1, 2, 3] : i64
  %rounds = while (%round = %c0 : index) {
    %sum = reduce (%i) in (%n) init(%zero : i64) {
      %v = load %x[%i] : i64
      yield %v : i64
    } combine (%a, %b) {
      %s = add %a, %b : i64
      yield %s : i64
    }
    %more = lt %sum, %goal : i64
    condition %more, %round : index
  } do (%round : index) {
    map (%i) in (%n) {
      %k = rem %i, %c3 : index
      %w = load %weights[%k] : i64
      %v = load %x[%i] : i64
      %s = add %v, %w : i64
      store %s, %x[%i] : i64
    }
    %next = add %round, %c1 : index
    yield %next : index
  }
  %copy = alloc [%n] : i64
  map (%i) in (%n) {
    %v = load %x[%i] : i64
    store %v, %copy[%i] : i64
  }
  return %rounds, %copy : index, i64[?]
}

vyre.func @scale(%by: f32, %x: strided f32[2], %y: write f32[2]) {
  %n = const 2 : index
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %w = mul %v, %by : f32
    store %w, %y[%i] : f32
  }
}

// Each operator of the host.
vyre.func @operators(%a: index, %b: index) -> (index, index, index, index, index, index, index,
    index, index, index, bool, bool, bool, bool, bool, bool, index) {
  %add = add %a, %b : index
  %sub = sub %a, %b : index
  %mul = mul %a, %b : index
  %div = div %a, %b : index
  %rem = rem %a, %b : index
  %min = min %a, %b : index
  %max = max %a, %b : index
  %and = and %a, %b : index
  %or = or %a, %b : index
  %xor = xor %a, %b : index
  %eq = eq %a, %b : index
  %ne = ne %a, %b : index
  %lt = lt %a, %b : index
  %le = le %a, %b : index
  %gt = gt %a, %b : index
  %ge = ge %a, %b : index
  %select = select %lt, %add, %mul : index
  return %add, %sub, %mul, %div, %rem, %min, %max, %and, %or, %xor, %eq, %ne, %lt, %le, %gt, %ge, %select
    : index, index, index, index, index, index, index, index, index, index, bool, bool, bool, bool, bool, bool, index
}
