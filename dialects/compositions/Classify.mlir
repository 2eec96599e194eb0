// Classes of floats, read from their bits. The bits of infinity are the mask of
// the exponent, and magnitudes are ordered as their bits are.

vyre.func @magnitude(%x: !T) -> (!U, !U) {
  %abs = abs %x : !T
  %bits = bitcast %abs : !T to !U
  %inf = const inf : !T
  %exponent_mask = bitcast %inf : !T to !U
  return %bits, %exponent_mask : !U, !U
}

vyre.func @is_nan(%x: !T) -> bool {
  %r = ne %x, %x : !T
  return %r : bool
}

vyre.func @is_inf(%x: !T) -> bool {
  %bits, %inf = call @magnitude(%x) : (!T) -> (!U, !U)
  %r = eq %bits, %inf : !U
  return %r : bool
}

vyre.func @is_finite(%x: !T) -> bool {
  %bits, %inf = call @magnitude(%x) : (!T) -> (!U, !U)
  %r = lt %bits, %inf : !U
  return %r : bool
}

vyre.func @is_normal(%x: !T) -> bool {
  %bits, %inf = call @magnitude(%x) : (!T) -> (!U, !U)
  %zero = const 0 : !U
  %exponent = and %bits, %inf : !U
  %above = ne %exponent, %zero : !U
  %below = ne %exponent, %inf : !U
  %r = and %above, %below : bool
  return %r : bool
}

vyre.func @is_subnormal(%x: !T) -> bool {
  %bits, %inf = call @magnitude(%x) : (!T) -> (!U, !U)
  %zero = const 0 : !U
  %exponent = and %bits, %inf : !U
  %tiny = eq %exponent, %zero : !U
  %nonzero = ne %bits, %zero : !U
  %r = and %tiny, %nonzero : bool
  return %r : bool
}

vyre.func @sign_bit(%x: !T) -> bool {
  %magnitude, %inf = call @magnitude(%x) : (!T) -> (!U, !U)
  %bits = bitcast %x : !T to !U
  %r = ne %bits, %magnitude : !U
  return %r : bool
}
