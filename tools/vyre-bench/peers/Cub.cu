// CUB's device-wide primitives. Each function returns an error's text, or null.
// As in CUB, a call without scratch memory only says how much is needed.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdint>
#include <limits>

static const char *explain(cudaError_t code) {
  return code == cudaSuccess ? nullptr : cudaGetErrorString(code);
}

/// CUB is fastest with a count of 32 bits.
template <typename Call>
static const char *withCount(int64_t n, Call call) {
  return explain(n <= std::numeric_limits<int>::max()
                     ? call(static_cast<int>(n))
                     : call(n));
}

struct Product {
  const float *x, *y;

  template <typename Index>
  __host__ __device__ float operator()(Index i) const {
    return x[i] * y[i];
  }
};

extern "C" {

int getVersion() { return CUB_VERSION; }

const char *sum(void *scratch, size_t *size, const float *x, float *total,
                int64_t n, cudaStream_t stream) {
  return withCount(n, [&](auto count) {
    return cub::DeviceReduce::Sum(scratch, *size, x, total, count, stream);
  });
}

const char *dot(void *scratch, size_t *size, const float *x, const float *y,
                float *total, int64_t n, cudaStream_t stream) {
  return withCount(n, [&](auto count) {
    auto products = thrust::make_transform_iterator(
        thrust::counting_iterator<decltype(count)>(0), Product{x, y});
    return cub::DeviceReduce::Sum(scratch, *size, products, total, count,
                                  stream);
  });
}

const char *scan(void *scratch, size_t *size, const float *x, float *y,
                 int64_t n, cudaStream_t stream) {
  return withCount(n, [&](auto count) {
    return cub::DeviceScan::InclusiveSum(scratch, *size, x, y, count, stream);
  });
}

/// This one narrows the count itself.
const char *histogram(void *scratch, size_t *size, const uint8_t *bytes,
                      unsigned *counts, int64_t n, cudaStream_t stream) {
  return explain(cub::DeviceHistogram::HistogramEven(
      scratch, *size, bytes, counts, 257, 0, 256, n, stream));
}
}
