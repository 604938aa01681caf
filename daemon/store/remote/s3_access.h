// Where an S3 bucket is, and the keys to it: from the attributes, else from AWS's variables, else
// from its files. No metadata service is asked, since that stalls a machine outside the cloud.
#pragma once

#include "store/remote/backend.h"

namespace nvcc_lite {

struct S3Keys {
  std::string id;
  std::string secret;
  std::string session_token; // Empty for lasting keys.
};

struct S3Access {
  RemoteUrl folder; // Its path is encoded as signing needs, and ends in "/".
  std::string region;
  std::optional<S3Keys> keys; // None for anonymous reading.
};

// Throws std::runtime_error, with a message that holds no credential.
S3Access find_s3_access(const Endpoint& endpoint);

} // namespace nvcc_lite
