// Counts each byte value with an explicit dispatch. A workgroup counts 16,384
// bytes in workgroup memory, and then adds its counts to the result.
vyre.func @histogram(%bytes: u8[%n]) -> u32[?] {
  %one = const 1 : u32
  %bins = const 256 : index
  %chunk = const 16384 : index
  %almost = const 16383 : index
  %padded = add %n, %almost : index
  %groups = div %padded, %chunk : index
  %counts = alloc [%bins] : u32

  dispatch (%group) in (%groups) local (%lane) in (256) {
    %local = workgroup_alloc [256] : u32
    %start = mul %group, %chunk : index
    %limit = add %start, %chunk : index
    %end = min %limit, %n : index
    %first = add %start, %lane : index
    for %i = %first to %end step %bins {
      %byte = load %bytes[%i] : u8
      %bin = cast %byte : u8 to index
      atomic_add %one, %local[%bin] : u32
    }
    barrier
    %count = load %local[%lane] : u32
    atomic_add %count, %counts[%lane] : u32
  }
  return %counts : u32[?]
}
