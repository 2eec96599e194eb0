// Its outputs are its arguments, one of each type.
vyre.func @main(
    %bool: read_write bool[?],
    %i8: read_write i8[?],
    %u8: read_write u8[?],
    %i16: read_write i16[?],
    %u16: read_write u16[?],
    %i32: read_write i32[?],
    %u32: read_write u32[?],
    %i64: read_write i64[?],
    %u64: read_write u64[?],
    %f16: read_write f16[?],
    %bf16: read_write bf16[?],
    %f32: read_write f32[?],
    %f64: read_write f64[?],
    %index: read_write index[?]) {}
