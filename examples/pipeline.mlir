// Four kernels that fusion must leave apart, since each needs all of the one
// before: the peak of a signal, the running sum of its samples after a chain of
// soft clippers, a moving average from those sums, and its energy about its mean.
vyre.func @pipeline(%x: f32[%n], %window: index) -> f32 {
  %zero = const 0.0 : f32
  %peak = reduce halving (%i) in (%n) init(%zero : f32) {
    %sample = load %x[%i] : f32
    %size = abs %sample : f32
    yield %size : f32
  } combine (%a, %b) {
    %larger = max %a, %b : f32
    yield %larger : f32
  }

  %c0 = const 0 : index
  %clippers = const 16 : index
  %sums = alloc [%n] : f32
  scan (%i) in (%n) {
    %sample = load %x[%i] : f32
    %scaled = div %sample, %peak : f32
    %clipped = for %clipper = %c0 to %clippers carry(%level = %scaled : f32) {
      %driven = add %level, %level : f32
      %next = tanh %driven : f32
      yield %next : f32
    }
    yield %clipped : f32
  } combine (%a, %b) {
    %sum = add %a, %b : f32
    yield %sum : f32
  } then (%i, %prefix) {
    store %prefix, %sums[%i] : f32
  }

  %width = cast %window : index to f32
  %smooth = alloc [%n] : f32
  %total = reduce halving (%i) in (%n) init(%zero : f32) {
    %start = sub %i, %window : index
    %last = load %sums[%i] : f32
    %first = load %sums[%start] : f32
    %span = sub %last, %first : f32
    %average = div %span, %width : f32
    store %average, %smooth[%i] : f32
    yield %average : f32
  } combine (%a, %b) {
    %sum = add %a, %b : f32
    yield %sum : f32
  }

  %count = cast %n : index to f32
  %mean = div %total, %count : f32
  %energy = reduce halving (%i) in (%n) init(%zero : f32) {
    %average = load %smooth[%i] : f32
    %centred = sub %average, %mean : f32
    %square = mul %centred, %centred : f32
    yield %square : f32
  } combine (%a, %b) {
    %sum = add %a, %b : f32
    yield %sum : f32
  }
  return %energy : f32
}
