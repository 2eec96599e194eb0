// The softmax of each row. Subtracting the row's maximum keeps `exp` finite.
vyre.func @softmax(%x: f32[%m, %n], %y: read_write f32[%m, %n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %lowest = const -inf : f32
  for %i = %c0 to %m {
    %top = for %j = %c0 to %n carry(%most = %lowest : f32) {
      %value = load %x[%i, %j] : f32
      %next = max %most, %value : f32
      yield %next : f32
    }
    %total = for %j = %c0 to %n carry(%sum = %zero : f32) {
      %value = load %x[%i, %j] : f32
      %shifted = sub %value, %top : f32
      %weight = exp %shifted : f32
      store %weight, %y[%i, %j] : f32
      %next = add %sum, %weight : f32
      yield %next : f32
    }
    for %j = %c0 to %n {
      %weight = load %y[%i, %j] : f32
      %share = div %weight, %total : f32
      store %share, %y[%i, %j] : f32
    }
  }
}
