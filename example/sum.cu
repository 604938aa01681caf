#include "example.h"

#include <thrust/device_vector.h>
#include <thrust/reduce.h>

float sum(Processor processor, const std::vector<float>& values) {
  if (processor == Processor::cpu) {
    return thrust::reduce(values.begin(), values.end());
  }
  const thrust::device_vector<float> copy(values.begin(), values.end());
  return thrust::reduce(copy.begin(), copy.end());
}
