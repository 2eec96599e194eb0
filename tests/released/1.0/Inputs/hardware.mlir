// Every op of category C, and `flush`. The values are exact on the reference.
module attributes {vyre.allow = ["flush"]} {
  vyre.func @main(%lanes: write u64[5], %approximate: write f32[4], %c: read_write f32[1, 1]) {
    %c0 = const 0 : index
    %c1 = const 1 : index
    %c2 = const 2 : index
    %c3 = const 3 : index
    %c4 = const 4 : index
    dispatch (%group) in (%c1) local (%lane) in (4) {
      %x = cast %lane : index to u64
      %from = const 2 : u32
      %low = lt %lane, %c3 : index
      %shuffled = subgroup_shuffle<4> %x, %from : u64
      %votes = subgroup_ballot<4> %low : bool
      %sum = subgroup_add<4> %x : u64
      %least = subgroup_min<4> %x : u64
      %most = subgroup_max<4> %x : u64
      %leads = eq %lane, %c0 : index
      if %leads {
        store %shuffled, %lanes[%c0] : u64
        store %votes, %lanes[%c1] : u64
        store %sum, %lanes[%c2] : u64
        store %least, %lanes[%c3] : u64
        store %most, %lanes[%c4] : u64
      }
    }

    %four = const 4.0 : f32
    %power = approx_exp2 %four : f32
    %logarithm = approx_log2 %four : f32
    %root = approx_rsqrt %four : f32
    %reciprocal = approx_reciprocal %four : f32
    store %power, %approximate[%c0] : f32
    store %logarithm, %approximate[%c1] : f32
    store %root, %approximate[%c2] : f32
    store %reciprocal, %approximate[%c3] : f32

    %three = array [3.0] : bf16
    %a = reshape %three sizes [%c1, %c1] : bf16[?]
    tensor_matmul %a, %a, %c : bf16
    atomic_float_add %four, %c[%c0, %c0] : f32
  }
}
