// One float sum in both orders, which give different bits, and the least element
// of each row with its first position.
vyre.func @main(%x: f32[%m, %n], %least: write f32[%m], %where: write index[%m])
    -> (f32, f32) {
  %start = const 0.25 : f32
  %adjacent = reduce adjacent (%i, %j) in (%m, %n) init(%start : f32) {
    %v = load %x[%i, %j] : f32
    yield %v : f32
  } combine (%a, %b) {
    %s = add %a, %b : f32
    yield %s : f32
  }
  %halving = reduce halving (%i, %j) in (%m, %n) init(%start : f32) {
    %v = load %x[%i, %j] : f32
    yield %v : f32
  } combine (%a, %b) {
    %s = add %a, %b : f32
    yield %s : f32
  }

  %infinity = const inf : f32
  %nowhere = const -1 : index
  map (%i) in (%m) {
    %best:2 = reduce (%j) in (%n) init(%infinity, %nowhere : f32, index) {
      %v = load %x[%i, %j] : f32
      yield %v, %j : f32, index
    } combine (%a, %at_a, %b, %at_b) {
      %lower = lt %b, %a : f32
      %value = select %lower, %b, %a : f32
      %at = select %lower, %at_b, %at_a : index
      yield %value, %at : f32, index
    }
    store %best#0, %least[%i] : f32
    store %best#1, %where[%i] : index
  }
  return %adjacent, %halving : f32, f32
}
