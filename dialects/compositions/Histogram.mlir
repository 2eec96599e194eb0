// A `scatter` drops what falls outside its destination. That covers negative
// keys, and `u64` keys so large that they wrap to a negative index.

vyre.func @histogram(%keys: !T[%n], %counts: read_write u32[%bins]) {
  %zero = const 0 : u32
  %one = const 1 : u32
  map (%bin) in (%bins) {
    store %zero, %counts[%bin] : u32
  }
  scatter sequential (%i) in (%n) into(%counts : u32[?]) {
    %key = load %keys[%i] : !T
    %bin = cast %key : !T to index
    yield %bin, %one : index, u32
  } combine (%a, %b) {
    %both = add %a, %b : u32
    yield %both : u32
  }
}
