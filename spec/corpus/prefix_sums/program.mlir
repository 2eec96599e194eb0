// Running float sums, past the end of the first tile.
vyre.func @main(%x: f16[%n]) -> f32[?] {
  %third = const 0.33333334 : f32
  %sums = alloc [%n] : f32
  scan (%i) in (%n) {
    %narrow = load %x[%i] : f16
    %wide = cast %narrow : f16 to f32
    %v = mul %wide, %third : f32
    yield %v : f32
  } combine (%a, %b) {
    %s = add %a, %b : f32
    yield %s : f32
  } then (%i, %prefix) {
    store %prefix, %sums[%i] : f32
  }
  return %sums : f32[?]
}
