// The gravitational acceleration of every body by all the others. `softening`
// is added to each squared distance, so a body's pull on itself is zero.
vyre.func @nbody(%position: f32[%n, 3], %mass: f32[%n], %softening: f32,
                 %acceleration: write f32[%n, 3]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %zero = const 0.0 : f32
  for %i = %c0 to %n {
    %xi = load %position[%i, %c0] : f32
    %yi = load %position[%i, %c1] : f32
    %zi = load %position[%i, %c2] : f32
    %a:3 = for %j = %c0 to %n carry(%ax = %zero : f32, %ay = %zero : f32, %az = %zero : f32) {
      %xj = load %position[%j, %c0] : f32
      %yj = load %position[%j, %c1] : f32
      %zj = load %position[%j, %c2] : f32
      %dx = sub %xj, %xi : f32
      %dy = sub %yj, %yi : f32
      %dz = sub %zj, %zi : f32
      %xx = mul %dx, %dx : f32
      %yy = mul %dy, %dy : f32
      %zz = mul %dz, %dz : f32
      %with_x = add %softening, %xx : f32
      %with_y = add %with_x, %yy : f32
      %squared = add %with_y, %zz : f32
      %distance = sqrt %squared : f32
      %cubed = mul %squared, %distance : f32
      %m = load %mass[%j] : f32
      %pull = div %m, %cubed : f32
      %px = mul %pull, %dx : f32
      %py = mul %pull, %dy : f32
      %pz = mul %pull, %dz : f32
      %next_x = add %ax, %px : f32
      %next_y = add %ay, %py : f32
      %next_z = add %az, %pz : f32
      yield %next_x, %next_y, %next_z : f32, f32, f32
    }
    store %a#0, %acceleration[%i, %c0] : f32
    store %a#1, %acceleration[%i, %c1] : f32
    store %a#2, %acceleration[%i, %c2] : f32
  }
}
