// The layers of a transformer. Each reads all of a row before it writes any of
// it, and then writes an element only from the element at the same position, so
// each works in place.

vyre.func @softmax(%x: !T[%m, %n], %out: write !T[%m, %n]) {
  %lowest = const -inf : !A
  %zero = const 0.0 : !A
  %one = const 1.0 : !A
  map (%i) in (%m) {
    %top = reduce halving (%j) in (%n) init(%lowest : !A) {
      %logit = call @read(%x, %i, %j) : (!T[?, ?], index, index) -> !A
      yield %logit : !A
    } combine (%a, %b) {
      // Cheaper than `max`, and as good: any NaN makes the sum a NaN, and the
      // sign of a zero is lost in the exponential.
      %is_first = gt %a, %b : !A
      %greater = select %is_first, %a, %b : !A
      yield %greater : !A
    }
    %sum = reduce halving (%j) in (%n) init(%zero : !A) {
      %offset = call @deviation(%x, %i, %j, %top) : (!T[?, ?], index, index, !A) -> !A
      %weight = exp %offset : !A
      yield %weight : !A
    } combine (%a, %b) {
      %both = add %a, %b : !A
      yield %both : !A
    }
    %scale = div %one, %sum : !A
    map (%j) in (%n) {
      %offset = call @deviation(%x, %i, %j, %top) : (!T[?, ?], index, index, !A) -> !A
      %weight = exp %offset : !A
      %share = mul %weight, %scale : !A
      %result = cast %share : !A to !T
      store %result, %out[%i, %j] : !T
    }
  }
}

vyre.func @rms_norm(%x: !T[%m, %n], %weight: !T[%n], %epsilon: f32, %out: write !T[%m, %n]) {
  %zero = const 0.0 : !A
  map (%i) in (%m) {
    %squares = reduce halving (%j) in (%n) init(%zero : !A) {
      %value = call @read(%x, %i, %j) : (!T[?, ?], index, index) -> !A
      %square = mul %value, %value : !A
      yield %square : !A
    } combine (%a, %b) {
      %both = add %a, %b : !A
      yield %both : !A
    }
    %scale = call @scale(%squares, %n, %epsilon) : (!A, index, f32) -> !A
    map (%j) in (%n) {
      %value = call @read(%x, %i, %j) : (!T[?, ?], index, index) -> !A
      %gain = call @parameter(%weight, %j) : (!T[?], index) -> !A
      %normal = mul %value, %scale : !A
      %weighted = mul %normal, %gain : !A
      %result = cast %weighted : !A to !T
      store %result, %out[%i, %j] : !T
    }
  }
}

// The variance is taken about the mean, in a second pass, so that a large mean
// does not cancel it.
vyre.func @layer_norm(%x: !T[%m, %n], %weight: !T[%n], %bias: !T[%n], %epsilon: f32,
                      %out: write !T[%m, %n]) {
  %zero = const 0.0 : !A
  %count = cast %n : index to !A
  map (%i) in (%m) {
    %sum = reduce halving (%j) in (%n) init(%zero : !A) {
      %value = call @read(%x, %i, %j) : (!T[?, ?], index, index) -> !A
      yield %value : !A
    } combine (%a, %b) {
      %both = add %a, %b : !A
      yield %both : !A
    }
    %mean = div %sum, %count : !A
    %squares = reduce halving (%j) in (%n) init(%zero : !A) {
      %centred = call @deviation(%x, %i, %j, %mean) : (!T[?, ?], index, index, !A) -> !A
      %square = mul %centred, %centred : !A
      yield %square : !A
    } combine (%a, %b) {
      %both = add %a, %b : !A
      yield %both : !A
    }
    %scale = call @scale(%squares, %n, %epsilon) : (!A, index, f32) -> !A
    map (%j) in (%n) {
      %centred = call @deviation(%x, %i, %j, %mean) : (!T[?, ?], index, index, !A) -> !A
      %gain = call @parameter(%weight, %j) : (!T[?], index) -> !A
      %shift = call @parameter(%bias, %j) : (!T[?], index) -> !A
      %normal = mul %centred, %scale : !A
      %affine = fma %normal, %gain, %shift : !A
      %result = cast %affine : !A to !T
      store %result, %out[%i, %j] : !T
    }
  }
}

vyre.func @swiglu(%gate: !T[%m, %n], %up: !T[%m, %n], %out: write !T[%m, %n]) {
  map (%i, %j) in (%m, %n) {
    %g = call @read(%gate, %i, %j) : (!T[?, ?], index, index) -> !A
    %u = call @read(%up, %i, %j) : (!T[?, ?], index, index) -> !A
    %opening = sigmoid %g : !A
    %swish = mul %g, %opening : !A
    %gated = mul %swish, %u : !A
    %result = cast %gated : !A to !T
    store %result, %out[%i, %j] : !T
  }
}

// The reciprocal root mean square of `n` values, from the sum of their squares.
vyre.func @scale(%squares: !A, %n: index, %epsilon: f32) -> !A {
  %count = cast %n : index to !A
  %floor = cast %epsilon : f32 to !A
  %mean = div %squares, %count : !A
  %guarded = add %mean, %floor : !A
  %scale = rsqrt %guarded : !A
  return %scale : !A
}

vyre.func @deviation(%x: !T[?, ?], %i: index, %j: index, %from: !A) -> !A {
  %value = call @read(%x, %i, %j) : (!T[?, ?], index, index) -> !A
  %difference = sub %value, %from : !A
  return %difference : !A
}

vyre.func @read(%x: !T[?, ?], %i: index, %j: index) -> !A {
  %stored = load %x[%i, %j] : !T
  %value = cast %stored : !T to !A
  return %value : !A
}

vyre.func @parameter(%x: !T[?], %j: index) -> !A {
  %stored = load %x[%j] : !T
  %value = cast %stored : !T to !A
  return %value : !A
}
