// Conversions from a 64-bit integer type !T, by conversions from 32 bits.

// Both halves and the product are exact, so only the sum rounds.
vyre.func @to_f64(%x: !T) -> f64 {
  %c32 = const 32 : !T
  %zero = const 0 : !T
  %two_32 = const 4294967296.0 : f64
  %two_64 = const 18446744073709551616.0 : f64
  %top = shr %x, %c32 : !T
  %high = cast %top : !T to u32
  %low = cast %x : !T to u32
  %high_value = cast %high : u32 to f64
  %low_value = cast %low : u32 to f64
  %unsigned = mul %high_value, %two_32 : f64
  %signed = sub %unsigned, %two_64 : f64
  %is_negative = lt %x, %zero : !T
  %upper = select %is_negative, %signed, %unsigned : f64
  %r = add %upper, %low_value : f64
  return %r : f64
}

// `x` itself if it has at most 53 bits, else `x` rounded to an odd multiple of
// 2^11. Either rounds to any narrower format as `x` does.
vyre.func @to_odd(%x: !T) -> f64 {
  %one = const 1 : !T
  %c53 = const 53 : !T
  %dropped = const 0x7ff : !T
  %kept = const 0xfffffffffffff800 : !T
  %tail = and %x, %dropped : !T
  %sticky = add %tail, %dropped : !T
  %marked = or %x, %sticky : !T
  %odd = and %marked, %kept : !T

  // The top bits of a short number are 0, or -1 if it is negative.
  %top = shr %x, %c53 : !T
  %next = add %top, %one : !T
  %rest = shr %next, %one : !T
  %is_long = cast %rest : !T to bool
  %short = select %is_long, %odd, %x : !T
  %r = call @to_f64(%short) : (!T) -> f64
  return %r : f64
}
