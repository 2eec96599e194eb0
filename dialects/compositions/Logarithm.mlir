// With x = 2^e (1 + f), a logarithm is a multiple of e plus a polynomial in f.
//
// include LogSteps
// include LogFit

vyre.func @log(%x: !A) -> !A {
  %ln2 = call @ln2() : () -> !A
  %e, %f = call @log_parts(%x) : (!A) -> (!A, !A)
  %square = mul %f, %f : !A
  %series = call @log_series(%f) : (!A) -> !A
  %log1p = fma %square, %series, %f : !A
  %result = fma %e, %ln2, %log1p : !A
  return %result : !A
}

vyre.func @log2(%x: !A) -> !A {
  %log2e = call @log2e() : () -> !A
  %e, %f = call @log_parts(%x) : (!A) -> (!A, !A)
  %series = call @log2_series(%f) : (!A) -> !A
  %tail = mul %f, %series : !A
  %log1p = fma %f, %log2e, %tail : !A
  %result = add %e, %log1p : !A
  return %result : !A
}

vyre.func @log.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = log %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}

vyre.func @log2.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = log2 %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
