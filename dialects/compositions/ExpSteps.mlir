// The steps of an exponential: x = n ln(2) + r, and exp(x) = 2^n exp(r).
//
// include FloatParts
// include ExpFit

// exp(r), and a word whose low bits are `n + offset`.
vyre.func @exp_parts(%x: !A, %offset: !A) -> (!A, !W) {
  %one = const 1.0 : !A
  %log2e = call @log2e() : () -> !A
  %ln2, %ln2_low = call @ln2() : () -> (!A, !A)
  %n, %word = call @nearest(%x, %log2e, %offset) : (!A, !A, !A) -> (!A, !W)
  %exact = call @less_product(%x, %n, %ln2) : (!A, !A, !A) -> !A
  %r = call @less_product(%exact, %n, %ln2_low) : (!A, !A, !A) -> !A
  %series = call @exp_series(%r) : (!A) -> !A
  %slope = fma %series, %r, %one : !A
  %power = fma %slope, %r, %one : !A
  return %power, %word : !A, !W
}

// The offset that `scale` expects, and the greatest |n| that it takes.
vyre.func @reach() -> !A {
  %bias = call @bias() : () -> !A
  %twice = add %bias, %bias : !A
  return %twice : !A
}

// The |x| at which n reaches that.
vyre.func @natural_reach() -> !A {
  %reach = call @reach() : () -> !A
  %ln2, %ln2_low = call @ln2() : () -> (!A, !A)
  %limit = mul %reach, %ln2 : !A
  return %limit : !A
}

vyre.func @clamp(%x: !A, %limit: !A) -> !A {
  %lowest = neg %limit : !A
  %raised = max %x, %lowest : !A
  %clamped = min %raised, %limit : !A
  return %clamped : !A
}

// `value * 2^n`, in two factors so that it may overflow or be subnormal. At the
// lowest n they are zero, so `-inf`, the usual mask, underflows nothing.
vyre.func @scale(%value: !A, %word: !W) -> !A {
  %one = const 1 : !W
  %half = shr %word, %one : !W
  %rest = sub %word, %half : !W
  %first = call @from_exponent(%half) : (!W) -> !A
  %second = call @from_exponent(%rest) : (!W) -> !A
  %partly = mul %value, %first : !A
  %scaled = mul %partly, %second : !A
  return %scaled : !A
}
