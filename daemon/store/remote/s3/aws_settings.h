// Where a bucket and AWS's other services are: from the attributes, else from AWS's variables, else
// from its files.
#pragma once

#include "store/remote/backend.h"
#include "store/remote/s3/aws_files.h"

#include <string>

namespace nvcc_lite {

// Everything here throws std::runtime_error, with a message that holds no credential.
class AwsSettings {
public:
  explicit AwsSettings(const Endpoint& endpoint); // Which outlives it.

  const S3Options& options() const { return endpoint_.spec.s3; }
  const Environment& environment() const { return endpoint_.environment; }
  const AwsFiles& files() const { return files_; }
  const std::string& profile_name() const { return profile_name_; }
  const std::string& region() const { return region_; }

  // The variable's value, else that of the profile's setting.
  std::string get(std::string_view variable, const std::string& setting) const;

  // The caller's variables, with AWS's certificate bundle where HttpClient looks for one.
  Environment network() const;

  RemoteUrl bucket_folder() const; // Its path is encoded as signing needs, and ends in "/".
  RemoteUrl token_service() const;

private:
  bool is_on(std::string_view variable, const std::string& setting) const;
  std::string configured_server(std::string_view variable, const std::string& service) const;
  std::string amazons_server(const std::string& service) const;

  const Endpoint& endpoint_;
  AwsFiles files_;
  std::string profile_name_;
  AwsSection profile_;
  std::string region_;
};

// `name` is for the message. Without a scheme, https is meant.
RemoteUrl parse_web_address(const std::string& text, const std::string& name);

} // namespace nvcc_lite
