// The leading bits of a block of `philox` are an integer that the type holds exactly.

vyre.func @random_uniform(%key: u64, %stream: u64, %counter: u64) -> !T {
  %bits = call @leading_bits(%key, %stream, %counter) : (u64, u64, u64) -> !W
  %precision = call @precision() : () -> !W
  // Shift counts are taken modulo the width.
  %surplus = neg %precision : !W
  %integer = shr %bits, %surplus : !W
  %one = const 1 : !W
  %steps = shl %one, %precision : !W

  %unit = const 1.0 : !A
  %range = cast %steps : !W to !A
  %spacing = div %unit, %range : !A
  %multiple = cast %integer : !W to !A
  %fraction = mul %multiple, %spacing : !A
  %result = cast %fraction : !A to !T
  return %result : !T
}

vyre.func @leading_bits.f32(%key: u64, %stream: u64, %counter: u64) -> u32 {
  %first = const 0 : u32
  %bits = philox %key, %stream, %counter, %first : u32
  return %bits : u32
}

vyre.func @leading_bits.f64(%key: u64, %stream: u64, %counter: u64) -> u64 {
  %first = const 0 : u32
  %second = const 1 : u32
  %shift = const 32 : u64
  %word0 = philox %key, %stream, %counter, %first : u32
  %word1 = philox %key, %stream, %counter, %second : u32
  %wide0 = cast %word0 : u32 to u64
  %low = cast %word1 : u32 to u64
  %high = shl %wide0, %shift : u64
  %bits = or %high, %low : u64
  return %bits : u64
}

// One more than the count of fraction bits, which are clear in infinity.
vyre.func @precision() -> !W {
  %inf = const inf : !T
  %one = const 1 : !U
  %exponent_mask = bitcast %inf : !T to !U
  %fraction_bits = ctz %exponent_mask : !U
  %all_bits = add %fraction_bits, %one : !U
  %precision = cast %all_bits : !U to !W
  return %precision : !W
}
