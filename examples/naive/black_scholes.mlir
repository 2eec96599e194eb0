// The Black-Scholes prices of European call and put options.
vyre.func @black_scholes(%spot: f32[%n], %strike: f32[%n], %years: f32[%n], %rate: f32,
                         %volatility: f32, %call: write f32[%n], %put: write f32[%n]) {
  %c0 = const 0 : index
  %half = const 0.5 : f32
  %one = const 1.0 : f32
  for %i = %c0 to %n {
    %s = load %spot[%i] : f32
    %k = load %strike[%i] : f32
    %t = load %years[%i] : f32

    %root_t = sqrt %t : f32
    %spread = mul %volatility, %root_t : f32
    %ratio = div %s, %k : f32
    %moneyness = log %ratio : f32
    %variance = mul %volatility, %volatility : f32
    %half_variance = mul %half, %variance : f32
    %drift = add %rate, %half_variance : f32
    %growth = mul %drift, %t : f32
    %distance = add %moneyness, %growth : f32
    %d1 = div %distance, %spread : f32
    %d2 = sub %d1, %spread : f32
    %n1 = call @normal_cdf(%d1) : (f32) -> f32
    %n2 = call @normal_cdf(%d2) : (f32) -> f32

    %interest = mul %rate, %t : f32
    %exponent = neg %interest : f32
    %discount = exp %exponent : f32
    %present = mul %k, %discount : f32

    %call_gain = mul %s, %n1 : f32
    %call_cost = mul %present, %n2 : f32
    %call_price = sub %call_gain, %call_cost : f32
    store %call_price, %call[%i] : f32

    %m1 = sub %one, %n1 : f32
    %m2 = sub %one, %n2 : f32
    %put_gain = mul %present, %m2 : f32
    %put_cost = mul %s, %m1 : f32
    %put_price = sub %put_gain, %put_cost : f32
    store %put_price, %put[%i] : f32
  }
}

// (1 + erf(x / sqrt 2)) / 2
vyre.func @normal_cdf(%x: f32) -> f32 {
  %half = const 0.5 : f32
  %one = const 1.0 : f32
  %root_half = const 0.70710678 : f32
  %scaled = mul %x, %root_half : f32
  %signed = erf %scaled : f32
  %twice = add %one, %signed : f32
  %p = mul %half, %twice : f32
  return %p : f32
}
