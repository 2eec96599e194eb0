vyre.func @sum(%x: f32[%n]) -> f32 {
  %zero = const 0.0 : f32
  %total = contract sequential (%i) in (%n) init(%zero : f32) {
    %v = load %x[%i] : f32
    %square = mul %v, %v : f32
    yield %square : f32
  } combine (%a, %b) {
    %sum = add %a, %b : f32
    yield %sum : f32
  }
  return %total : f32
}

// Rounds differently.
vyre.func @tree(%x: f32[%n]) -> f32 variant tree of @sum {
  %zero = const 0.0 : f32
  %total = reduce halving (%i) in (%n) init(%zero : f32) {
    %v = load %x[%i] : f32
    %square = mul %v, %v : f32
    yield %square : f32
  } combine (%a, %b) {
    %sum = add %a, %b : f32
    yield %sum : f32
  }
  return %total : f32
}

// Loses an odd last element.
vyre.func @pairs(%x: f32[%n]) -> f32 variant pairs of @sum {
  %first = const 0 : index
  %mask = const -2 : index
  %even = and %n, %mask : index
  %most = slice %x offsets [%first] sizes [%even] : f32[?]
  %total = call @tree(%most) : (f32[?]) -> f32
  return %total : f32
}
