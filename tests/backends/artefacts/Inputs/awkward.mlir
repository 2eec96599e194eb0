// Names that C keeps for itself, and every kind of parameter and result.
vyre.func @main(%int: i16, %module: strided i16[%n, 2], %error: i16[?]) -> (i16, i16[?]) {
  %out = alloc [%n] : i16
  %one = const 1 : index
  map (%i) in (%n) {
    %a = load %module[%i, %one] : i16
    %b = load %error[%i] : i16
    %sum = add %a, %b : i16
    store %sum, %out[%i] : i16
  }
  return %int, %out : i16, i16[?]
}

vyre.func @"do.nothing"() {
}
