// A program with a variant, a parallel form, a serial loop and a check.
vyre.func @main(%x: u32[%n], %y: write u32[%n], %start: u32) -> u32 {
  %zero = const 0 : u32
  %some = ne %start, %zero : u32
  check %some, 7
  map (%i) in (%n) {
    %v = load %x[%i] : u32
    %w = call @change(%v) : (u32) -> u32
    store %w, %y[%i] : u32
  }
  %last = while (%rest = %start : u32) {
    %more = gt %rest, %zero : u32
    condition %more, %rest : u32
  } do (%rest : u32) {
    %half = call @halve(%rest) : (u32) -> u32
    yield %half : u32
  }
  return %last : u32
}

vyre.func @change(%v: u32) -> u32 { return %v : u32 }
vyre.func @flip(%v: u32) -> u32 variant flip of @change {
  %w = not %v : u32
  return %w : u32
}

vyre.func @halve(%v: u32) -> u32 {
  %one = const 1 : u32
  %w = shr %v, %one : u32
  return %w : u32
}
