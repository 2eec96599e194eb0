// RUN: vyre-compile %s --emit ptx -o - | FileCheck %s --implicit-check-not=neg.f32 \
// RUN:   --implicit-check-not=abs.f32

vyre.func @hardware(%a: f16[?, ?], %b: bf16[?, ?], %c: write f32[?, ?], %x: read_write f32[%n]) {
  // CHECK: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
  tensor_matmul %a, %a, %c : f16
  // CHECK: mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32
  tensor_matmul %b, %b, %c : bf16
  dispatch (%g) in (%n) local (%l) in (32) {
    // PTX's own neg and abs may change the bits of a NaN, which the stores would show.
    %v = load %x[%l] : f32
    %magnitude = abs %v : f32
    %negative = neg %v : f32
    store %magnitude, %c[%g, %l] : f32
    store %negative, %c[%n, %l] : f32
    // CHECK: ex2.approx
    %e = approx_exp2 %magnitude : f32
    %positive = gt %e, %negative : f32
    // CHECK: vote.sync.ballot
    %votes = subgroup_ballot<16> %positive : bool
    %count = cast %votes : u64 to f32
    // CHECK: atom{{.*}}.add.f32
    atomic_float_add %count, %x[%g] : f32
  }
}
