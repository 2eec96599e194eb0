// Every kind of view, and accesses outside them: loads give 0, stores are dropped,
// and elements that are not stored keep their bytes.
vyre.func @main(%image: strided i16[?, ?, 3], %bias: i16[%w], %out: write i16[?, ?]) {
  %zero = const 0 : index
  %one = const 1 : index
  %two = const 2 : index
  %back = const -1 : index
  %height = dim %image, 0 : i16[?, ?, ?]
  %width = dim %image, 1 : i16[?, ?, ?]

  // The second channel, upside down and with every other column.
  %planes = transpose %image axes [2, 0, 1] : i16[?, ?, ?]
  %green = pick %planes[%one] : i16[?, ?, ?]
  %bottom = sub %height, %one : index
  %flipped = slice %green offsets [%bottom, %zero] sizes [%height, %w]
      steps [%back, %two] : i16[?, ?]
  %biases = broadcast %bias axes [1] sizes [%height, %w] : i16[?]
  // The same plane's elements, in rows of another length.
  %folded = reshape %green sizes [%width, %height] : i16[?, ?]
  %window = slice %out offsets [%one, %one] sizes [%height, %w] : i16[?, ?]

  map (%i, %j) in (%height, %w) {
    %before = sub %j, %one : index
    %after = add %j, %one : index
    %left = load %flipped[%i, %before] : i16
    %right = load %flipped[%i, %after] : i16
    %offset = load %biases[%i, %j] : i16
    %other = load %folded[%j, %i] : i16
    %slope = sub %right, %left : i16
    %shifted = add %slope, %offset : i16
    %v = mul %shifted, %other : i16
    store %v, %window[%i, %j] : i16
  }
}
