// c = a b on tensor cores. The hardware chooses the order and the rounding, so
// this is a category C op: a backend without tensor cores refuses it.
vyre.func @tensor_product(%a: bf16[%m, %k], %b: bf16[%k, %n], %c: write f32[%m, %n]) {
  tensor_matmul %a, %b, %c : bf16
}
