// The library compositions.

//! case products
//! covers dot outer matmul matmul_add
//! types numbers
//! run m=3 k=0 n=2 c=[7] d=[7] -> c=[0] d=[7] result0=0
//! run m=5 k=1|19 n=9
//! run m=2 k=2 n=3 a=any b=any d=any x=any y=any
//! sweep m=0|1|17 k=257 n=1|33
vyre.func @main(%a: !T[%m, %k], %b: !T[%k, %n], %c: write !T[%m, %n],
                %d: read_write !T[%m, %n], %x: !T[%k], %y: !T[%k],
                %out: write !T[%k, %n]) -> !T {
  %zero = const 0 : index
  matmul %a, %b, %c : !T
  matmul_add %a, %b, %d : !T
  %row = pick %b[%zero] : !T[?, ?]
  outer %x, %row, %out : !T
  %r = dot %x, %y : !T
  return %r : !T
}

//! case stacked-products
//! covers batch_matmul head_matmul
//! types numbers
//! run s=0|3 m=4 k=0|7 n=5
//! sweep s=2 m=17 k=33 n=19
// The heads are the batch, seen through a transpose.
vyre.func @main(%a: !T[%s, %m, %k], %b: !T[%s, %k, %n], %c: write !T[%s, %m, %n],
                %d: write !T[%m, %s, %n]) {
  batch_matmul %a, %b, %c : !T
  %p = transpose %a axes [1, 0, 2] : !T[?, ?, ?]
  %q = transpose %b axes [1, 0, 2] : !T[?, ?, ?]
  head_matmul %p, %q, %d : !T
}

//! case sizes-must-match
//! covers matmul
//! types f32
//! run k=3 depth=4 -> fails=0
vyre.func @main(%a: f32[2, %k], %b: f32[%depth, 2], %c: write f32[2, 2]) {
  matmul %a, %b, %c : f32
}

//! case softmax
//! covers softmax
//! types floats
//! run m=2 n=4 x=[-inf,-inf,0,0] -> y=[0,0,0.5,0.5]
//! run m=1 n=3 x=[-inf]|[1,inf,2]|[1,payload,2] -> y=[nan]
//! run m=3 n=0|1|37
//! run m=9 n=3 x=any
//! sweep m=2 n=255|257|4097
//! sweep m=257 n=5
vyre.func @main(%x: !T[%m, %n], %y: write !T[%m, %n]) {
  softmax %x, %y : !T
}

//! case layers
//! covers rms_norm layer_norm swiglu
//! types floats
//! run m=3 n=0|1|37 epsilon=1.0e-5
//! run m=9 n=3 x=any y=any epsilon=0
//! sweep m=2 n=255|257|4097 epsilon=1.0e-5
//! sweep m=257 n=5 epsilon=1.0e-5
// The last two work in place.
vyre.func @main(%x: read_write !T[%m, %n], %y: read_write !T[%m, %n], %weight: !T[%n],
                %bias: !T[%n], %epsilon: f32, %out: write !T[%m, %n]) {
  rms_norm %x, %weight, %epsilon, %out : !T
  swiglu %x, %y, %y : !T
  layer_norm %x, %weight, %bias, %epsilon, %x : !T
}

//! case histogram
//! covers histogram
//! types integers
//! run n=6 bins=4 keys=[0,3,3,4,1,3] -> counts=[1,1,0,3]
//! run n=0|300 bins=0|9|300 keys=any
//! sweep n=4097 bins=1|256 keys=~-2..257
vyre.func @main(%keys: !T[%n], %counts: read_write u32[%bins]) {
  histogram %keys, %counts : !T
}

//! case compact
//! covers compact
//! types all
//! run n=0|1|300 room=0|20|300 x=any keep=any
//! run n=9 room=9 x=any keep=[true] -> result0=9
//! sweep n=4097 room=4097 x=any keep=any
vyre.func @main(%x: !T[%n], %keep: bool[%n], %out: write !T[%room]) -> index {
  %count = compact %x, %keep, %out : !T
  return %count : index
}

//! case sort
//! covers sort argsort
//! types numbers
//! run n=5 x=[3,1,2,1,0] -> x=[0,1,1,2,3] order=[4,1,3,2,0]
//! run n=0|1|300 x=any
vyre.func @main(%x: read_write !T[%n], %order: write index[%n]) {
  argsort %x, %order : !T
  sort %x, %x : !T
}

//! case long-sort
//! covers argsort
//! types i16 f32
//! sweep n=255|257|4097 x=any
vyre.func @main(%x: !T[%n], %order: write index[%n]) {
  argsort %x, %order : !T
}
