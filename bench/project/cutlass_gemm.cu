// Optimiser-bound templates: CUTLASS matrix products in several layouts.
#include "common.h"

#include <cutlass/gemm/device/gemm.h>

namespace bench {

using Row = cutlass::layout::RowMajor;
using Column = cutlass::layout::ColumnMajor;

template <typename Element, typename LayoutA, typename LayoutB>
bool multiply(Shape shape, const Element* a, const Element* b, Element* c) {
  cutlass::gemm::device::Gemm<Element, LayoutA, Element, LayoutB, Element, Row> gemm;
  return gemm({{shape.rows, shape.columns, shape.depth},
               {a, shape.depth},
               {b, shape.columns},
               {c, shape.columns},
               {c, shape.columns},
               {Element(1), Element(0)}}) == cutlass::Status::kSuccess;
}

template <typename Element>
bool multiply_all_layouts(Shape shape, const Element* a, const Element* b, Element* c) {
  return multiply<Element, Row, Row>(shape, a, b, c) &&
         multiply<Element, Row, Column>(shape, a, b, c) &&
         multiply<Element, Column, Row>(shape, a, b, c) &&
         multiply<Element, Column, Column>(shape, a, b, c);
}

bool multiply_floats(Shape shape, const float* a, const float* b, float* c) {
  const int host_limit = 1000;
  return shape.rows <= host_limit && multiply_all_layouts(shape, a, b, c);
}

bool multiply_integers(Shape shape, const int* a, const int* b, int* c) {
  return multiply_all_layouts(shape, a, b, c);
}

__global__ void scale_product(float* values) {
  const float kernel_factor = 2.0F;
  values[threadIdx.x] *= kernel_factor;
}

} // namespace bench
