// Sums by key in both orders, and counts. Keys outside the destinations are
// dropped, and one group is empty.
vyre.func @main(%keys: i8[%n], %x: f32[%n], %sequential: read_write f32[%groups],
                %blocked: read_write f32[%groups], %counts: read_write u16[%groups]) {
  %one = const 1 : u16
  scatter sequential (%i) in (%n) into(%sequential : f32[?]) {
    %key = load %keys[%i] : i8
    %group = cast %key : i8 to index
    %v = load %x[%i] : f32
    yield %group, %v : index, f32
  } combine (%a, %b) {
    %s = add %a, %b : f32
    yield %s : f32
  }
  scatter blocked (%i) in (%n) into(%blocked, %counts : f32[?], u16[?]) {
    %key = load %keys[%i] : i8
    %group = cast %key : i8 to index
    %v = load %x[%i] : f32
    yield %group, %v, %one : index, f32, u16
  } combine (%a, %a_count, %b, %b_count) {
    %s = add %a, %b : f32
    %count = add %a_count, %b_count : u16
    yield %s, %count : f32, u16
  }
}
