// Functions that any template may call. `mix` neither commutes nor associates,
// and is not linear, so every other order of combining gives another result.

//! helper mix
//! types integers
vyre.func @mix(%a: !T, %b: !T) -> !T {
  %three = const 3 : !T
  %turned = rotl %a, %three : !T
  %both = xor %turned, %b : !T
  %r = mul %both, %three : !T
  return %r : !T
}

//! helper mix
//! types floats
vyre.func @mix(%a: !T, %b: !T) -> !T {
  %size = abs %a : !T
  %r = sub %size, %b : !T
  return %r : !T
}

// Any other function of two bools soon forgets its operands.
//! helper mix
//! types bool
vyre.func @mix(%a: bool, %b: bool) -> bool {
  %r = xor %a, %b : bool
  return %r : bool
}
