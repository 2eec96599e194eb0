// Conversions round once, saturate, and wrap. Each result is one conversion of
// every element, or a short chain of them.
vyre.func @main(%x: f64[%n], %k: i64[%n])
    -> (f16[?], bf16[?], f32[?], i8[?], u16[?], bool[?], f32[?], i16[?]) {
  %halves = alloc [%n] : f16
  %brains = alloc [%n] : bf16
  %singles = alloc [%n] : f32
  %bytes = alloc [%n] : i8
  %words = alloc [%n] : u16
  %flags = alloc [%n] : bool
  %from_integers = alloc [%n] : f32
  %patterns = alloc [%n] : i16
  map (%i) in (%n) {
    %v = load %x[%i] : f64
    %half = cast %v : f64 to f16
    store %half, %halves[%i] : f16
    %brain = cast %v : f64 to bf16
    store %brain, %brains[%i] : bf16
    %single = cast %v : f64 to f32
    store %single, %singles[%i] : f32
    %byte = cast %v : f64 to i8
    store %byte, %bytes[%i] : i8
    %word = cast %v : f64 to u16
    store %word, %words[%i] : u16
    %flag = cast %v : f64 to bool
    store %flag, %flags[%i] : bool

    %whole = load %k[%i] : i64
    %rounded = cast %whole : i64 to f32
    store %rounded, %from_integers[%i] : f32
    %wrapped = cast %whole : i64 to i16
    %square = mul %half, %half : f16
    %bits = bitcast %square : f16 to i16
    %pattern = xor %wrapped, %bits : i16
    store %pattern, %patterns[%i] : i16
  }
  return %halves, %brains, %singles, %bytes, %words, %flags, %from_integers, %patterns
      : f16[?], bf16[?], f32[?], i8[?], u16[?], bool[?], f32[?], i16[?]
}
