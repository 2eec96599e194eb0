// Gives each row a mean of 0 and a variance of 1, then scales and shifts each column.
vyre.func @layer_norm(%x: f32[%m, %n], %weight: f32[%n], %bias: f32[%n], %epsilon: f32,
                      %y: write f32[%m, %n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %one = const 1.0 : f32
  %count = cast %n : index to f32
  for %i = %c0 to %m {
    %total = for %j = %c0 to %n carry(%sum = %zero : f32) {
      %value = load %x[%i, %j] : f32
      %next = add %sum, %value : f32
      yield %next : f32
    }
    %mean = div %total, %count : f32
    %squares = for %j = %c0 to %n carry(%sum = %zero : f32) {
      %value = load %x[%i, %j] : f32
      %centred = sub %value, %mean : f32
      %square = mul %centred, %centred : f32
      %next = add %sum, %square : f32
      yield %next : f32
    }
    %variance = div %squares, %count : f32
    %guarded = add %variance, %epsilon : f32
    %root = sqrt %guarded : f32
    %scale = div %one, %root : f32
    for %j = %c0 to %n {
      %value = load %x[%i, %j] : f32
      %gain = load %weight[%j] : f32
      %shift = load %bias[%j] : f32
      %centred = sub %value, %mean : f32
      %normal = mul %centred, %scale : f32
      %scaled = mul %normal, %gain : f32
      %result = add %scaled, %shift : f32
      store %result, %y[%i, %j] : f32
    }
  }
}
