// Kernel-free, with host-device functions and kernel templates in its headers: Eigen.
#include "common.h"

#include <Eigen/Core>
#include <Eigen/LU>

namespace bench {

Eigen::Vector4f solve(const Eigen::Matrix4f& matrix, const Eigen::Vector4f& right) {
  const float host_limit = 1000;
  if (matrix.norm() > host_limit) {
    throw std::domain_error("the matrix is too large");
  }
  return matrix.inverse() * right;
}

} // namespace bench
