// cicc writes the instances of templates in the order in which the text first asks for them. With
//
//   inline int idle() { return g(1); }   __global__ void k(int* p) { *p = f(*p) + g(*p); }
//
// the PTX has g<int> before f<int>, and likewise their strings and static variables. So an unused
// function has to stay if it may ask for an instance that leaves a trace in the device code.
#pragma once

#include "source/roots.h"
#include "source/selection.h"

namespace nvcc_lite {

// What may ask for such an instance of a template in `kept`.
Users::Instantiators find_what_orders_instances(const Program& program, const PruningRoots& roots,
                                                const Selection& kept);

} // namespace nvcc_lite
