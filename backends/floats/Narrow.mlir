// Conversions to and from f16 and bf16, with no branch and no instruction on
// those types. Flushing changes none of them but `shorten`.

vyre.func @widen.bf16(%x: bf16) -> f32 {
  %c16 = const 16 : u32
  %short = bitcast %x : bf16 to u16
  %bits = cast %short : u16 to u32
  %high = shl %bits, %c16 : u32
  %r = bitcast %high : u32 to f32
  return %r : f32
}

vyre.func @to_bf16(%x: f32) -> bf16 {
  %c16 = const 16 : u32
  %nan = const 0x7fc0 : u32
  %bits = bitcast %x : f32 to u32
  %rounded = call @round_off(%bits, %c16) : (u32, u32) -> u32
  %is_nan = ne %x, %x : f32
  %chosen = select %is_nan, %nan, %rounded : u32
  %short = cast %chosen : u32 to u16
  %r = bitcast %short : u16 to bf16
  return %r : bf16
}

vyre.func @widen.f16(%x: f16) -> f32 {
  %c13 = const 13 : u32
  %c16 = const 16 : u32
  %magnitude_mask = const 0x7fff : u32
  %least_normal = const 0x0400 : u32
  %inf = const 0x7c00 : u32
  %rebias = const 0x38000000 : u32
  %rebias_inf = const 0x70000000 : u32
  %short = bitcast %x : f16 to u16
  %bits = cast %short : u16 to u32
  %magnitude = and %bits, %magnitude_mask : u32

  %is_finite = lt %magnitude, %inf : u32
  %offset = select %is_finite, %rebias, %rebias_inf : u32
  %moved = shl %magnitude, %c13 : u32
  %normal = add %moved, %offset : u32

  // The last place of 0.5 is 2^-24, the least f16.
  %half = const 0.5 : f32
  %half_bits = const 0x3f000000 : u32
  %raised_bits = or %magnitude, %half_bits : u32
  %raised = bitcast %raised_bits : u32 to f32
  %lowered = sub %raised, %half : f32
  %subnormal = bitcast %lowered : f32 to u32

  %is_small = lt %magnitude, %least_normal : u32
  %chosen = select %is_small, %subnormal, %normal : u32
  %short_sign = xor %bits, %magnitude : u32
  %sign = shl %short_sign, %c16 : u32
  %signed = or %chosen, %sign : u32
  %r = bitcast %signed : u32 to f32
  return %r : f32
}

vyre.func @to_f16(%x: f32) -> f16 {
  %c13 = const 13 : u32
  %c16 = const 16 : u32
  %least_normal = const 0x38800000 : u32
  %rebias = const 0x38000000 : u32
  %inf = const 0x7c00 : u32
  %nan = const 0x7e00 : u32
  %bits = bitcast %x : f32 to u32
  %abs = abs %x : f32
  %magnitude = bitcast %abs : f32 to u32

  %rebiased = sub %magnitude, %rebias : u32
  %rounded = call @round_off(%rebiased, %c13) : (u32, u32) -> u32
  %normal = min %rounded, %inf : u32

  // Adding 0.5 rounds to a multiple of 2^-24, and leaves the count of those in
  // the low bits.
  %half = const 0.5 : f32
  %raised = add %abs, %half : f32
  %subnormal = bitcast %raised : f32 to u32

  %is_small = lt %magnitude, %least_normal : u32
  %number = select %is_small, %subnormal, %normal : u32
  %is_nan = ne %x, %x : f32
  %chosen = select %is_nan, %nan, %number : u32
  %long_sign = xor %bits, %magnitude : u32
  %sign = shr %long_sign, %c16 : u32
  %signed = or %chosen, %sign : u32
  %short = cast %signed : u32 to u16
  %r = bitcast %short : u16 to f16
  return %r : f16
}

// Rounds to odd at 13 bits, two more than f16 has, so that rounding the result
// to either narrow type is rounding `x`. The conversion is inexact only where
// both give zero or infinity.
vyre.func @shorten(%x: f64) -> f32 {
  %dropped = const 0x000000ffffffffff : u64
  %kept = const 0xffffff0000000000 : u64
  %bits = bitcast %x : f64 to u64
  %tail = and %bits, %dropped : u64
  %sticky = add %tail, %dropped : u64
  %marked = or %bits, %sticky : u64
  %odd_bits = and %marked, %kept : u64
  %odd = bitcast %odd_bits : u64 to f64
  %r = cast %odd : f64 to f32
  return %r : f32
}

// bits / 2^count, to nearest-even.
vyre.func @round_off(%bits: u32, %count: u32) -> u32 {
  %one = const 1 : u32
  %unit = shl %one, %count : u32
  %half = shr %unit, %one : u32
  %under_half = sub %half, %one : u32
  %kept = shr %bits, %count : u32
  %odd = and %kept, %one : u32
  %bias = add %under_half, %odd : u32
  %biased = add %bits, %bias : u32
  %r = shr %biased, %count : u32
  return %r : u32
}
