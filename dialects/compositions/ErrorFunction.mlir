// Below 1, erf(|x|) is an odd polynomial. From there it is 1 less the square of
// a polynomial, which needs no exponential and cannot pass 1.
//
// include FloatParts
// include ErfFit

vyre.func @erf(%x: !A) -> !A {
  %one = const 1.0 : !A
  %limit = call @erf_limit() : () -> !A
  %magnitude = abs %x : !A
  %a = min %magnitude, %limit : !A

  %square = mul %a, %a : !A
  %excess = call @erf_series(%square) : (!A) -> !A
  %near = fma %a, %excess, %a : !A

  %t = sub %a, %one : !A
  %root = call @erfc_root(%t) : (!A) -> !A
  %far = call @less_product(%one, %root, %root) : (!A, !A, !A) -> !A

  %is_near = lt %a, %one : !A
  %unsigned = select %is_near, %near, %far : !A
  %result = call @with_sign(%unsigned, %x) : (!A, !A) -> !A
  return %result : !A
}

vyre.func @erf.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = erf %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
