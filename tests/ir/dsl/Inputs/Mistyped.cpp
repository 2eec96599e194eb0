// Mistakes that must not compile, and what the compiler must say of each.
// clang-format off

#include <vyre/vyre.h>

using namespace vyre::dsl;

void scalars(Expr<float> f, Expr<int32_t> n, Expr<uint8_t> byte, Expr<bool> flag, Var<double> v) {
  f + n; // error: write cast<T>(value)
  n == f; // error: write cast<T>(value)
  v = f; // error: write cast<T>(value)
  n * 0.5; // error: a floating-point number cannot stand for an integer
  flag & 1; // error: a bool is not a number
  f << 1; // error: '<<' takes int8_t, int16_t
  sqrt(n); // error: 'sqrt' takes F16, BF16, float, double
  !byte; // error: '!' takes a bool
  bitcast<double>(f); // error: between numbers of one width
  f += 1; // error: only a Var, or an element
  f = 1.0F; // error: only a Var, or an element
  if (flag) {} // error: Expr<bool>
  when(flag, [&] { return f; }); // error: this body gives no value
}

void arrays(Array<const double, 2> a, Array<float, 2> b, Array<int16_t, 1> c, Index i, Expr<int64_t> n) {
  a(i); // error: one index per axis
  c(n); // error: write cast<T>(value)
  a(i, i) = 1; // error: only a Var, or an element
  auto element = b(i, i);
  element + 1; // error: write 'Expr v = a(i)'
  b.slice(0, {i, i}); // error: each axis needs one size or index
  softmax(a, a); // error: the op would write a const array
  softmax(a, b); // error: an array has the wrong type of element
  atomicAdd(c(i), 1); // error: 'atomicAdd' takes int32_t
}

void forms(Index n, Array<float, 1> x, Elements set) {
  sum({n, n, n}, [&](Index i) { return x(i); }); // error: each axis needs one size or index
  scatter(n, into(x), [&](Index i) { return std::tuple{i}; }, BinOp::Add); // error: wrong number of values
  reduce(n, 0, [&](Index i) { return i; }, [](Index, Index) {}); // error: must return its element
  set.pairwise(into(x), [&](Partner a, Partner) { a[x] = 0; }); // error: may only use += and -=
}

void kernels(Array<float, 1> x, Array<int32_t, 1> y, Index n) {
  load<Workgroup<64>>(x) | store<Workgroup<32>>(x); // error: different workgroup sizes
  load<Workgroup<8>>(x).andThen([&](Expr<float>) { return load<Workgroup<8, 2>>(y); }); // error: different workgroup sizes
  load(x) | store(y); // error: a kernel's output must be the next one's input
  map([](auto v) { return v; }); // error: name its type
  emit([](Index, Expr<float>) {}); // error: must take one parameter
  launch(load(x), n); // error: end it with store
  load<Workgroup<64, 64>>(x) | store(x); // error: 1 to 1,024 invocations
}
