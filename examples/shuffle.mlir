// Swaps neighbouring elements through the subgroup hardware. That is a category
// C op: the GPU backends run it, and the CPU refuses it.
vyre.func @swap_pairs(%x: f32[%n], %y: write f32[%n]) {
  %one = const 1 : u32
  %size = const 64 : index
  %almost = const 63 : index
  %padded = add %n, %almost : index
  %groups = div %padded, %size : index
  dispatch (%group) in (%groups) local (%id) in (64) {
    %start = mul %group, %size : index
    %i = add %start, %id : index
    %mine = load %x[%i] : f32
    %lane = cast %id : index to u32
    %neighbour = xor %lane, %one : u32
    %theirs = subgroup_shuffle<8> %mine, %neighbour : f32
    store %theirs, %y[%i] : f32
  }
}
