// Gravity as two rules over a set of bodies. They name no order of iteration
// and no device, and give the bits of the obvious C++ loops on every backend.

#include "Example.h"

#include <cmath>

using namespace vyre::dsl;
using namespace example;

/// Keeps the force finite when two bodies meet.
constexpr float softening = 0.01F;

static void simulate() {
  Index steps = input<Idx>("steps");
  Expr dt = input<float>("dt");
  Elements bodies("bodies");
  auto mass = bodies.field<const float>("mass");
  auto x = bodies.field<float>("x");
  auto y = bodies.field<float>("y");
  auto z = bodies.field<float>("z");
  auto vx = bodies.field<float>("vx");
  auto vy = bodies.field<float>("vy");
  auto vz = bodies.field<float>("vz");

  for ([[maybe_unused]] Index step : range(steps)) {
    bodies.pairwise(into(vx, vy, vz), [&](const Partner &a, const Partner &b) {
      Expr dx = b[x] - a[x];
      Expr dy = b[y] - a[y];
      Expr dz = b[z] - a[z];
      Expr squared = dx * dx + dy * dy + dz * dz + softening;
      Expr pull = dt / (squared * sqrt(squared));
      a[vx] += b[mass] * pull * dx;
      a[vy] += b[mass] * pull * dy;
      a[vz] += b[mass] * pull * dz;
      b[vx] -= a[mass] * pull * dx;
      b[vy] -= a[mass] * pull * dy;
      b[vz] -= a[mass] * pull * dz;
    });
    bodies.self([&](Element body) {
      body[x] += dt * body[vx];
      body[y] += dt * body[vy];
      body[z] += dt * body[vz];
    });
  }
}

/// Three columns of positions, and then three of velocities.
using State = std::array<std::vector<float>, 6>;

static void stepInCpp(State &state, const std::vector<float> &mass, float dt) {
  for (size_t a = 0; a < mass.size(); ++a)
    for (size_t b = a + 1; b < mass.size(); ++b) {
      float d[3];
      for (int k = 0; k < 3; ++k)
        d[k] = state[k][b] - state[k][a];
      float squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
      float pull = dt / (squared * std::sqrt(squared));
      for (int k = 0; k < 3; ++k) {
        state[3 + k][a] += mass[b] * pull * d[k];
        state[3 + k][b] -= mass[a] * pull * d[k];
      }
    }
  for (size_t a = 0; a < mass.size(); ++a)
    for (int k = 0; k < 3; ++k)
      state[k][a] += dt * state[3 + k][a];
}

int main(int argc, char **argv) {
  auto backend = openBackend(argc, argv);
  auto executable = must(backend->compile(must(build("nbody", simulate))));

  constexpr int64_t steps = 5;
  constexpr float dt = 0.01F;
  uint32_t seed = 0;
  auto makeColumn = [&] {
    std::vector<float> column(100);
    for (float &value : column)
      value = static_cast<float>(scramble(seed++, 1000)) / 500;
    return column;
  };
  const std::vector<float> mass = makeColumn();
  State s;
  for (std::vector<float> &column : s)
    column = makeColumn();
  State expected = s;
  for (int step = 0; step < steps; ++step)
    stepInCpp(expected, mass, dt);

  must(executable->run({steps, dt, mass, s[0], s[1], s[2], s[3], s[4], s[5]}));
  conclude(s == expected, {s.begin(), s.end()});
}
