// One Jacobi step: each inner point becomes the mean of itself and its four
// neighbours. The border of `y` is not written.
vyre.func @stencil(%x: f32[%m, %n], %y: write f32[%m, %n]) {
  %c1 = const 1 : index
  %fifth = const 0.2 : f32
  %last_row = sub %m, %c1 : index
  %last_column = sub %n, %c1 : index
  for %i = %c1 to %last_row {
    for %j = %c1 to %last_column {
      %up = sub %i, %c1 : index
      %down = add %i, %c1 : index
      %left = sub %j, %c1 : index
      %right = add %j, %c1 : index
      %centre = load %x[%i, %j] : f32
      %north = load %x[%up, %j] : f32
      %south = load %x[%down, %j] : f32
      %west = load %x[%i, %left] : f32
      %east = load %x[%i, %right] : f32
      %two = add %centre, %north : f32
      %three = add %two, %south : f32
      %four = add %three, %west : f32
      %five = add %four, %east : f32
      %mean = mul %five, %fifth : f32
      store %mean, %y[%i, %j] : f32
    }
  }
}
