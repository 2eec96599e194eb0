// Comparisons, minima and maxima of any float type, read from the bits.

vyre.func @is_number(%x: !T) -> bool {
  %inf = const inf : !T
  %inf_bits = bitcast %inf : !T to !U
  %abs = abs %x : !T
  %magnitude = bitcast %abs : !T to !U
  %r = le %magnitude, %inf_bits : !U
  return %r : bool
}

vyre.func @is_nonzero(%x: !T) -> bool {
  %abs = abs %x : !T
  %magnitude = bitcast %abs : !T to !U
  %r = cast %magnitude : !U to bool
  return %r : bool
}

// For numbers whose bits differ: whether `x` comes first, with -0 before +0.
// The order of the bits is that of the numbers unless one has a sign.
vyre.func @precedes(%x: !T, %y: !T) -> bool {
  %minus_zero = const -0.0 : !T
  %sign = bitcast %minus_zero : !T to !U
  %x_bits = bitcast %x : !T to !U
  %y_bits = bitcast %y : !T to !U
  %either = or %x_bits, %y_bits : !U
  %has_sign = ge %either, %sign : !U
  %is_lower = lt %x_bits, %y_bits : !U
  %r = xor %is_lower, %has_sign : bool
  return %r : bool
}

// For numbers: whether they are equal.
vyre.func @matches(%x: !T, %y: !T) -> bool {
  %zero = const 0 : !U
  %x_bits = bitcast %x : !T to !U
  %y_bits = bitcast %y : !T to !U
  %either = or %x_bits, %y_bits : !U
  %unsigned = add %either, %either : !U
  %are_zeros = eq %unsigned, %zero : !U
  %are_same = eq %x_bits, %y_bits : !U
  %r = or %are_same, %are_zeros : bool
  return %r : bool
}

vyre.func @are_numbers(%x: !T, %y: !T) -> bool {
  %x_is = call @is_number(%x) : (!T) -> bool
  %y_is = call @is_number(%y) : (!T) -> bool
  %r = and %x_is, %y_is : bool
  return %r : bool
}

vyre.func @eq(%x: !T, %y: !T) -> bool {
  %matches = call @matches(%x, %y) : (!T, !T) -> bool
  %is_number = call @is_number(%x) : (!T) -> bool
  %r = and %matches, %is_number : bool
  return %r : bool
}

vyre.func @ne(%x: !T, %y: !T) -> bool {
  %equal = call @eq(%x, %y) : (!T, !T) -> bool
  %r = not %equal : bool
  return %r : bool
}

vyre.func @lt(%x: !T, %y: !T) -> bool {
  %precedes = call @precedes(%x, %y) : (!T, !T) -> bool
  %matches = call @matches(%x, %y) : (!T, !T) -> bool
  %ordered = call @are_numbers(%x, %y) : (!T, !T) -> bool
  %differs = not %matches : bool
  %less = and %precedes, %differs : bool
  %r = and %less, %ordered : bool
  return %r : bool
}

vyre.func @le(%x: !T, %y: !T) -> bool {
  %precedes = call @precedes(%x, %y) : (!T, !T) -> bool
  %matches = call @matches(%x, %y) : (!T, !T) -> bool
  %ordered = call @are_numbers(%x, %y) : (!T, !T) -> bool
  %at_most = or %precedes, %matches : bool
  %r = and %at_most, %ordered : bool
  return %r : bool
}

vyre.func @gt(%x: !T, %y: !T) -> bool {
  %r = call @lt(%y, %x) : (!T, !T) -> bool
  return %r : bool
}

vyre.func @ge(%x: !T, %y: !T) -> bool {
  %r = call @le(%y, %x) : (!T, !T) -> bool
  return %r : bool
}

// `x` if it `wins` and `y` if not, or else an operand that is a NaN.
vyre.func @propagate_nan(%wins: bool, %x: !T, %y: !T) -> !T {
  %x_is_number = call @is_number(%x) : (!T) -> bool
  %y_is_number = call @is_number(%y) : (!T) -> bool
  %x_is_nan = not %x_is_number : bool
  %beats_number = and %wins, %y_is_number : bool
  %take_x = or %beats_number, %x_is_nan : bool
  %r = select %take_x, %x, %y : !T
  return %r : !T
}

// The same, but a NaN always loses.
vyre.func @ignore_nan(%wins: bool, %x: !T, %y: !T) -> !T {
  %x_is_number = call @is_number(%x) : (!T) -> bool
  %y_is_number = call @is_number(%y) : (!T) -> bool
  %y_is_nan = not %y_is_number : bool
  %wins_as_number = and %wins, %x_is_number : bool
  %take_x = or %wins_as_number, %y_is_nan : bool
  %r = select %take_x, %x, %y : !T
  return %r : !T
}

vyre.func @min(%x: !T, %y: !T) -> !T {
  %wins = call @precedes(%x, %y) : (!T, !T) -> bool
  %r = call @propagate_nan(%wins, %x, %y) : (bool, !T, !T) -> !T
  return %r : !T
}

vyre.func @max(%x: !T, %y: !T) -> !T {
  %wins = call @precedes(%y, %x) : (!T, !T) -> bool
  %r = call @propagate_nan(%wins, %x, %y) : (bool, !T, !T) -> !T
  return %r : !T
}

vyre.func @minnum(%x: !T, %y: !T) -> !T {
  %wins = call @precedes(%x, %y) : (!T, !T) -> bool
  %r = call @ignore_nan(%wins, %x, %y) : (bool, !T, !T) -> !T
  return %r : !T
}

vyre.func @maxnum(%x: !T, %y: !T) -> !T {
  %wins = call @precedes(%y, %x) : (!T, !T) -> bool
  %r = call @ignore_nan(%wins, %x, %y) : (bool, !T, !T) -> !T
  return %r : !T
}
