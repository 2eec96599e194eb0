// The shared covariance of Gaussian discriminant analysis: the mean, over the
// samples, of the outer product of each one's distance from its class's mean.
vyre.func @covariance(%x: f32[%n, %d], %label: bool[%n], %mean0: f32[%d], %mean1: f32[%d],
                      %sigma: read_write f32[%d, %d]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  for %i = %c0 to %d {
    for %j = %c0 to %d {
      store %zero, %sigma[%i, %j] : f32
    }
  }
  for %s = %c0 to %n {
    %class = load %label[%s] : bool
    for %i = %c0 to %d {
      for %j = %c0 to %d {
        %di = call @deviation(%x, %mean0, %mean1, %class, %s, %i)
            : (f32[?, ?], f32[?], f32[?], bool, index, index) -> f32
        %dj = call @deviation(%x, %mean0, %mean1, %class, %s, %j)
            : (f32[?, ?], f32[?], f32[?], bool, index, index) -> f32
        %term = mul %di, %dj : f32
        %old = load %sigma[%i, %j] : f32
        %new = add %old, %term : f32
        store %new, %sigma[%i, %j] : f32
      }
    }
  }
  %count = cast %n : index to f32
  for %i = %c0 to %d {
    for %j = %c0 to %d {
      %sum = load %sigma[%i, %j] : f32
      %mean = div %sum, %count : f32
      store %mean, %sigma[%i, %j] : f32
    }
  }
}

vyre.func @deviation(%x: f32[?, ?], %mean0: f32[?], %mean1: f32[?], %class: bool, %s: index,
                     %i: index) -> f32 {
  %value = load %x[%s, %i] : f32
  %deviation = if %class -> f32 {
    %mean = load %mean1[%i] : f32
    %difference = sub %value, %mean : f32
    yield %difference : f32
  } else {
    %mean = load %mean0[%i] : f32
    %difference = sub %value, %mean : f32
    yield %difference : f32
  }
  return %deviation : f32
}
