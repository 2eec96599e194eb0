#!/usr/bin/env bash
# Compiles the frozen corpus for AArch64, builds the runtime for it, and runs
# the two under qemu-user. It needs a build of vyre-compile, and Debian's
# qemu-user and g++-aarch64-linux-gnu. It writes only under build/aarch64.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
work=$PWD/build/aarch64
mkdir -p "$work"/{apt/lists/partial,artefacts}

# The runtime's one library, fetched without adding an architecture to the system.
if [[ ! -d $work/root ]]; then
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State::Lists="$work/apt/lists" -o Dir::State::Status=/dev/null
    -o Dir::Cache="$work/apt" -o APT::Sandbox::User="$(id -un)")
  # An unrelated source may lack the architecture. If it matters, the download says so.
  "${apt[@]}" update || true
  (cd "$work/apt" && "${apt[@]}" download libpthreadpool0)
  dpkg-deb --extract "$work"/apt/libpthreadpool0_*.deb "$work/root"
fi
libraries=$work/root/usr/lib/aarch64-linux-gnu

cmake -S . -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
  -DVYRE_RUNTIME_ONLY=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DVYRE_PTHREADPOOL="$libraries/libpthreadpool.so.0" >/dev/null
cmake --build "$work/build" --target replay-corpus

for program in spec/corpus/*/program.vyb; do
  build/bin/vyre-compile "$program" --backend cpu --cpu "${1:-aarch64}" \
    -o "$work/artefacts/$(basename "$(dirname "$program")").vya"
done
qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries" \
  "$work/build/bin/replay-corpus" cpu "$work/artefacts" spec/corpus
