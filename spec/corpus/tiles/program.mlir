// An explicit dispatch. Each workgroup transposes an 8 x 8 tile through workgroup
// memory, and then sums it in a tree, with a barrier in a loop.
vyre.func @main(%x: i32[%m, %n], %turned: write i32[%n, %m],
                %sums: write i32[%rows, %columns]) {
  %zero = const 0 : index
  %one = const 1 : index
  %side = const 8 : index
  %half = const 32 : index
  %area = const 64 : index
  dispatch (%gy, %gx) in (%rows, %columns) local (%ly, %lx) in (8, 8) {
    %tile = workgroup_alloc [8, 8] : i32
    %top = mul %gy, %side : index
    %left = mul %gx, %side : index
    %i = add %top, %ly : index
    %j = add %left, %lx : index
    %mine = load %x[%i, %j] : i32
    store %mine, %tile[%ly, %lx] : i32
    barrier
    %theirs = load %tile[%lx, %ly] : i32
    %ti = add %left, %ly : index
    %tj = add %top, %lx : index
    store %theirs, %turned[%ti, %tj] : i32

    %flat = reshape %tile sizes [%area] : i32[?, ?]
    %row = mul %ly, %side : index
    %id = add %row, %lx : index
    %done = while (%h = %half : index) {
      barrier
      %more = gt %h, %zero : index
      condition %more, %h : index
    } do (%h : index) {
      %active = lt %id, %h : index
      if %active {
        %partner = add %id, %h : index
        %a = load %flat[%id] : i32
        %b = load %flat[%partner] : i32
        %s = add %a, %b : i32
        store %s, %flat[%id] : i32
      }
      %next = shr %h, %one : index
      yield %next : index
    }
    %is_first = eq %id, %zero : index
    if %is_first {
      %sum = load %flat[%zero] : i32
      store %sum, %sums[%gy, %gx] : i32
    }
  }
}
