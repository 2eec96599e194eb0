vyre.func @minus(%a: u32, %b: u32) -> u32 {
  %r = sub %a, %b : u32
  return %r : u32
}

// Right only for equal arguments.
vyre.func @swapped(%a: u32, %b: u32) -> u32 variant swapped of @minus {
  %r = sub %b, %a : u32
  return %r : u32
}

vyre.func @size(%x: f32) -> f32 {
  %r = abs %x : f32
  return %r : f32
}

// Right only for a negative argument.
vyre.func @negated(%x: f32) -> f32 variant negated of @size {
  %r = neg %x : f32
  return %r : f32
}

vyre.func @square(%x: f32) -> f32 {
  %product = mul %x, %x : f32
  %r = add %product, %x : f32
  return %r : f32
}

// Right only if the default may contract.
vyre.func @fused(%x: f32) -> f32 variant fused of @square {
  %r = fma %x, %x, %x : f32
  return %r : f32
}
