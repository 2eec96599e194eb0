// c = a b, where `b` is given transposed, as the weights of a linear layer are.
vyre.func @matmul_transposed(%a: f32[%m, %k], %b: f32[%n, %k], %c: write f32[%m, %n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      %total = for %p = %c0 to %k carry(%sum = %zero : f32) {
        %x = load %a[%i, %p] : f32
        %y = load %b[%j, %p] : f32
        %product = mul %x, %y : f32
        %next = add %sum, %product : f32
        yield %next : f32
      }
      store %total, %c[%i, %j] : f32
    }
  }
}
