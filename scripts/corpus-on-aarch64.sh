#!/usr/bin/env bash
# Compiles the frozen corpus for AArch64, builds the runtime for it, and runs
# the two under qemu-user. It needs a build of vyre-compile, and Debian's
# qemu-user and g++-aarch64-linux-gnu. It writes only under build/aarch64.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
work=$PWD/build/aarch64
mkdir -p "$work/artefacts"

cmake -S . -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
  -DVYRE_RUNTIME_ONLY=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  >/dev/null
cmake --build "$work/build" --target replay-corpus

for program in spec/corpus/*/program.vyb; do
  build/bin/vyre-compile "$program" --backend cpu --cpu "${1:-aarch64}" \
    -o "$work/artefacts/$(basename "$(dirname "$program")").vya"
done
qemu-aarch64 -L /usr/aarch64-linux-gnu \
  "$work/build/bin/replay-corpus" cpu "$work/artefacts" spec/corpus
