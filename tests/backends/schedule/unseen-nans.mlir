// A `canonicalize` goes if the bits that it fixes only make another NaN.
// RUN: vyre-opt %s --vyre-prune-nans | FileCheck %s

// CHECK-LABEL: @bits_meet_the_nan
// CHECK-NOT: canonicalize
vyre.func @bits_meet_the_nan(%x: f32) -> f32 {
  %one = const 1 : u32
  %fixed = canonicalize %x : f32
  %bits = bitcast %fixed : f32 to u32
  %moved = shl %bits, %one : u32
  %scale = bitcast %moved : u32 to f32
  %square = mul %x, %x : f32
  %r = mul %square, %scale : f32
  return %r : f32
}

// CHECK-LABEL: @bits_meet_a_number
// CHECK: canonicalize
vyre.func @bits_meet_a_number(%x: f32, %y: f32) -> f32 {
  %one = const 1 : u32
  %fixed = canonicalize %x : f32
  %bits = bitcast %fixed : f32 to u32
  %moved = shl %bits, %one : u32
  %scale = bitcast %moved : u32 to f32
  %either = maxnum %x, %y : f32
  %r = mul %either, %scale : f32
  return %r : f32
}

// CHECK-LABEL: @sign_goes_to_a_number
// CHECK: canonicalize
vyre.func @sign_goes_to_a_number(%x: f32, %y: f32) -> f32 {
  %fixed = canonicalize %x : f32
  %signed = copysign %y, %fixed : f32
  %r = add %signed, %y : f32
  return %r : f32
}

// CHECK-LABEL: @payload_is_returned
// CHECK: canonicalize
vyre.func @payload_is_returned(%x: f32) -> f32 {
  %fixed = canonicalize %x : f32
  %r = neg %fixed : f32
  return %r : f32
}
