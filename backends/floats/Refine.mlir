// f32 quotients and roots on a device that approximates them but has a fused
// `fma`. The exact result is a guess plus its residual times a slope, which is
// known to 16 bits. So Newton's step is taken twice, with a slope that is a little
// too small and one that is a little too large. If both round to one number, so
// does the exact result between them. If not, or near either end of the range,
// the op under the `if` runs, which the legaliser replaces.

// The result, and whether it is certain.
vyre.func @step(%guess: f32, %residual: f32, %slope: f32) -> (f32, bool) {
  %under_one = const 0x3f7ffc00 : f32
  %over_one = const 0x3f800200 : f32
  %less = mul %slope, %under_one : f32
  %more = mul %slope, %over_one : f32
  %short = fma %residual, %less, %guess : f32
  %long = fma %residual, %more, %guess : f32
  %agree = eq %short, %long : f32
  return %short, %agree : f32, bool
}

// From 2^-96 up, a residual that is flushed would not have moved the guess.
vyre.func @is_ample(%x: f32) -> bool {
  %least = const 0x0f800000 : f32
  %r = ge %x, %least : f32
  return %r : bool
}

vyre.func @doubled_bits(%x: f32) -> u32 {
  %one = const 1 : u32
  %bits = bitcast %x : f32 to u32
  %r = shl %bits, %one : u32
  return %r : u32
}

vyre.func @is_zero(%x: f32) -> bool {
  %zero = const 0 : u32
  %doubled = call @doubled_bits(%x) : (f32) -> u32
  %r = eq %doubled, %zero : u32
  return %r : bool
}

// Whether a magnitude is from 2^-124 up to 2^124, where its reciprocal is normal.
vyre.func @is_moderate(%y: f32) -> bool {
  %least = const 0x03000000 : u32
  %span = const 0xf8000000 : u32
  %doubled = call @doubled_bits(%y) : (f32) -> u32
  %above = sub %doubled, %least : u32
  %r = lt %above, %span : u32
  return %r : bool
}

vyre.func @div(%x: f32, %y: f32) -> f32 {
  %one = const 1.0 : f32
  %minus_y = neg %y : f32
  %reciprocal = div %one, %y : f32
  %guess = mul %x, %reciprocal : f32
  %residual = fma %guess, %minus_y, %x : f32
  %candidate, %is_certain = call @step(%guess, %residual, %reciprocal)
      : (f32, f32, f32) -> (f32, bool)

  %x_size = abs %x : f32
  %size = abs %guess : f32
  %x_is_ample = call @is_ample(%x_size) : (f32) -> bool
  %is_ample = call @is_ample(%size) : (f32) -> bool
  %y_is_moderate = call @is_moderate(%y) : (f32) -> bool
  %are_ample = and %x_is_ample, %is_ample : bool
  %is_in_range = and %are_ample, %y_is_moderate : bool
  %is_right = and %is_certain, %is_in_range : bool
  %r = if %is_right -> f32 {
    yield %candidate : f32
  } else {
    %x_is_zero = call @is_zero(%x) : (f32) -> bool
    %is_zero = and %x_is_zero, %y_is_moderate : bool
    %rare = if %is_zero -> f32 {
      yield %guess : f32
    } else {
      %exact = div %x, %y : f32
      yield %exact : f32
    }
    yield %rare : f32
  }
  return %r : f32
}

vyre.func @sqrt(%x: f32) -> f32 {
  %half = const 0.5 : f32
  %guess = sqrt %x : f32
  %slope = div %half, %guess : f32
  %minus_guess = neg %guess : f32
  %residual = fma %guess, %minus_guess, %x : f32
  %candidate, %is_certain = call @step(%guess, %residual, %slope)
      : (f32, f32, f32) -> (f32, bool)

  %is_ample = call @is_ample(%x) : (f32) -> bool
  %is_right = and %is_certain, %is_ample : bool
  %r = if %is_right -> f32 {
    yield %candidate : f32
  } else {
    %is_zero = call @is_zero(%x) : (f32) -> bool
    %rare = if %is_zero -> f32 {
      yield %x : f32
    } else {
      %exact = sqrt %x : f32
      yield %exact : f32
    }
    yield %rare : f32
  }
  return %r : f32
}
