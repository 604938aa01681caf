// The services and programs that hand out temporary keys.
#pragma once

#include "store/remote/s3/aws_settings.h"

#include <chrono>
#include <optional>
#include <string>

namespace nvcc_lite {

struct AwsKeys {
  using Clock = std::chrono::system_clock;

  std::string id{};
  std::string secret{};
  std::string session_token{}; // Empty for lasting keys.
  std::optional<Clock::time_point> expiry{};

  bool operator==(const AwsKeys&) const = default;
};

struct AwsRole {
  std::string arn{};
  std::string session_name{}; // The rest may be empty.
  std::string external_id{};
  std::string seconds{};
};

// All throw std::runtime_error, with a message that holds no credential.

AwsKeys keys_for_web_identity(const AwsRole& role, const std::string& token_file,
                              const AwsSettings& settings, Deadline& deadline);
AwsKeys keys_for_role(const AwsRole& role, const AwsKeys& caller, const AwsSettings& settings,
                      Deadline& deadline);
AwsKeys keys_from_process(const std::string& command, const Environment& environment,
                          const Deadline& deadline);
AwsKeys keys_from_container(const AwsSettings& settings, Deadline& deadline);
AwsKeys keys_from_instance(const AwsSettings& settings, Deadline& deadline);

bool has_container_role(const Environment& environment);

// The container's token is a secret, so without TLS it may go only to this machine or its agent.
bool is_safe_for_container_token(const RemoteUrl& url);

} // namespace nvcc_lite
