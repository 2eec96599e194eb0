// The library's products, whose narrow floats accumulate in `f32` and round once.
vyre.func @main(%x: f32[%n], %y: f32[%n], %a: bf16[%batch, %m, %k],
                %b: bf16[%batch, %k, %m], %c: write bf16[%batch, %m, %m],
                %u: i16[%p], %table: write i16[%p, %p]) -> f32 {
  %d = dot %x, %y : f32
  batch_matmul %a, %b, %c : bf16
  outer %u, %u, %table : i16
  return %d : f32
}
