// Divides each row by its root mean square, and scales each column.
vyre.func @rms_norm(%x: f32[%m, %n], %weight: f32[%n], %epsilon: f32, %y: write f32[%m, %n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %one = const 1.0 : f32
  %count = cast %n : index to f32
  for %i = %c0 to %m {
    %squares = for %j = %c0 to %n carry(%sum = %zero : f32) {
      %value = load %x[%i, %j] : f32
      %square = mul %value, %value : f32
      %next = add %sum, %square : f32
      yield %next : f32
    }
    %mean = div %squares, %count : f32
    %guarded = add %mean, %epsilon : f32
    %root = sqrt %guarded : f32
    %scale = div %one, %root : f32
    for %j = %c0 to %n {
      %value = load %x[%i, %j] : f32
      %gain = load %weight[%j] : f32
      %normal = mul %value, %scale : f32
      %result = mul %normal, %gain : f32
      store %result, %y[%i, %j] : f32
    }
  }
}
