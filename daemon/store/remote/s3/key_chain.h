// Chooses where the keys come from, in the order of AWS's SDKs.
#pragma once

#include "store/remote/s3/key_sources.h"

namespace nvcc_lite {

// The first source that is set up decides. If it fails, no later one is tried: that would act as
// someone else. Throws std::runtime_error, with a message that holds no credential.
AwsKeys find_keys(const AwsSettings& settings, Deadline& deadline);

} // namespace nvcc_lite
