// Why a call is bypassed or cached only as a whole, and what a user can do about it.
#pragma once

#include "common/stats/record.h"

namespace nvcc_lite {

std::string reason_with_detail(Bypass reason, const std::string& detail);

// Empty where nothing was lost, as for a link.
std::string_view remedy_for(Bypass reason);

} // namespace nvcc_lite
