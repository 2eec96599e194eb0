// A small transformer block from the library: normalisation, attention per head,
// and a gated feed-forward layer. Each stage is returned.
vyre.func @main(%x: f32[%rows, 16], %gain: f32[16], %bias: f32[16],
                %to_keys: f32[16, 16], %to_gate: f32[16, 16])
    -> (f32[?, ?], f32[?, ?], f32[?, ?]) {
  %epsilon = const 1.0e-5 : f32
  %width = const 16 : index
  %heads = const 2 : index
  %depth = const 8 : index
  %normed = alloc [%rows, %width] : f32
  rms_norm %x, %gain, %epsilon, %normed : f32
  %projected = alloc [%rows, %width] : f32
  matmul %normed, %to_keys, %projected : f32

  %queries = reshape %normed sizes [%rows, %heads, %depth] : f32[?, ?]
  %keys = reshape %projected sizes [%rows, %heads, %depth] : f32[?, ?]
  %turned = transpose %keys axes [2, 1, 0] : f32[?, ?, ?]
  %lines = mul %rows, %heads : index
  %weights = alloc [%lines, %rows] : f32
  %scores = reshape %weights sizes [%rows, %heads, %rows] : f32[?, ?]
  head_matmul %queries, %turned, %scores : f32
  softmax %weights, %weights : f32
  %mixed = alloc [%rows, %width] : f32
  %by_head = reshape %mixed sizes [%rows, %heads, %depth] : f32[?, ?]
  head_matmul %scores, %keys, %by_head : f32

  %standard = alloc [%rows, %width] : f32
  layer_norm %mixed, %gain, %bias, %epsilon, %standard : f32
  matmul_add %standard, %to_gate, %mixed : f32
  %out = alloc [%rows, %width] : f32
  swiglu %mixed, %standard, %out : f32
  return %weights, %standard, %out : f32[?, ?], f32[?, ?], f32[?, ?]
}
