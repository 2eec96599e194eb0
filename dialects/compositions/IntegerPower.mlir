// Square and multiply, from the exponent's lowest bit to its highest set one.

vyre.func @ipow(%x: !T, %y: !T) -> !T {
  %zero = const 0 : !T
  %one = const 1 : !T
  // A negative exponent leaves only 1 and -1, for which its parity is enough.
  %is_reciprocal = lt %y, %zero : !T
  %parity = and %y, %one : !T
  %exponent = select %is_reciprocal, %parity, %y : !T

  %width = clz %zero : !T
  %unused = clz %exponent : !T
  %used = sub %width, %unused : !T
  %first = const 0 : index
  %trips = cast %used : !T to index
  %power, %last_square, %no_bits = for %bit = %first to %trips
      carry(%product = %one : !T, %square = %x : !T, %bits = %exponent : !T) {
    %low_bit = and %bits, %one : !T
    %is_set = cast %low_bit : !T to bool
    %factor = select %is_set, %square, %one : !T
    %next_product = mul %product, %factor : !T
    %next_square = mul %square, %square : !T
    %next_bits = shr %bits, %one : !T
    yield %next_product, %next_square, %next_bits : !T, !T, !T
  }

  %minus_one = neg %one : !T
  %not_one = ne %x, %one : !T
  %not_minus_one = ne %x, %minus_one : !T
  %not_unit = and %not_one, %not_minus_one : bool
  %vanishes = and %is_reciprocal, %not_unit : bool
  %result = select %vanishes, %zero, %power : !T
  return %result : !T
}
