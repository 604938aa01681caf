#include "store/remote/s3/key_chain.h"

#include <stdexcept>

namespace nvcc_lite {
namespace {

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw std::runtime_error(otherwise);
  }
}

// They go into headers.
AwsKeys checked(AwsKeys keys) {
  require((keys.id + keys.session_token).find_first_of(whitespace) == std::string::npos,
          "the key's id or the session token holds white space");
  return keys;
}

std::optional<AwsKeys> keys_in(const Environment& environment) {
  AwsKeys keys{environment.get("AWS_ACCESS_KEY_ID"), environment.get("AWS_SECRET_ACCESS_KEY"),
               environment.get("AWS_SESSION_TOKEN")};
  if (keys.id.empty()) {
    return std::nullopt;
  }
  require(!keys.secret.empty(), "AWS_ACCESS_KEY_ID is set, but AWS_SECRET_ACCESS_KEY is not");
  return keys;
}

std::optional<AwsKeys> keys_in(const AwsSection& profile) {
  AwsKeys keys{profile.get("aws_access_key_id"), profile.get("aws_secret_access_key"),
               profile.get("aws_session_token")};
  if (keys.id.empty() || keys.secret.empty()) {
    return std::nullopt;
  }
  return keys;
}

class Chain {
public:
  Chain(const AwsSettings& settings, Deadline& deadline)
      : settings_(settings), environment_(settings.environment()), deadline_(deadline) {}

  AwsKeys find() {
    if (auto keys = settings_.options().profile.empty() ? from_variables() : std::nullopt) {
      return *keys;
    }
    const std::string& profile = settings_.profile_name();
    if (auto keys = from_profile(profile)) {
      return *keys;
    }
    if (has_container_role(environment_)) {
      return keys_from_container(settings_, deadline_);
    }
    // The SDKs ask it unbidden, which stalls every machine outside the cloud.
    require(
        settings_.options().instance_role,
        "there are no keys (set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, give the profile " +
            profile +
            " keys or a role, or add to remote_storage @instance-role for an EC2 machine's "
            "role or @anonymous for a public bucket)");
    return keys_from_instance(settings_, deadline_);
  }

private:
  std::optional<AwsKeys> from_variables() {
    if (auto keys = keys_in(environment_)) {
      return keys;
    }
    const std::string token_file = environment_.get("AWS_WEB_IDENTITY_TOKEN_FILE");
    if (token_file.empty()) {
      return std::nullopt;
    }
    const AwsRole role{settings_.get("AWS_ROLE_ARN", "role_arn"),
                       settings_.get("AWS_ROLE_SESSION_NAME", "role_session_name")};
    require(!role.arn.empty(), "AWS_WEB_IDENTITY_TOKEN_FILE is set, but AWS_ROLE_ARN is not");
    return keys_for_web_identity(role, token_file, settings_, deadline_);
  }

  std::optional<AwsKeys> from_profile(const std::string& name) {
    require(name == "default" || settings_.files().has_profile(name),
            "there are no keys: the profile " + name + " is in neither of AWS's files");
    const AwsSection profile = settings_.files().profile(name);
    std::optional<AwsKeys> own = keys_in(profile);
    // A profile that is another's source, or its own, gives its keys before its role.
    if (!profile.get("role_arn").empty() && (roles_.empty() || !own)) {
      return from_role(name, profile);
    }
    if (own) {
      return own;
    }
    if (const std::string command = profile.get("credential_process"); !command.empty()) {
      return keys_from_process(command, environment_, deadline_);
    }
    require(profile.get("sso_session").empty() && profile.get("sso_start_url").empty(),
            "there are no keys: the profile " + name +
                " uses single sign-on (use one whose credential_process is aws configure "
                "export-credentials --profile " +
                name + ')');
    return std::nullopt;
  }

  AwsKeys from_role(const std::string& name, const AwsSection& profile) {
    require(!has(roles_, name), "the profile " + name + " is its own source_profile");
    require(profile.get("mfa_serial").empty(),
            "the role of the profile " + name + " needs an MFA code, which a build cannot ask for");
    roles_.push_back(name);
    const AwsRole role{profile.get("role_arn"), profile.get("role_session_name"),
                       profile.get("external_id"), profile.get("duration_seconds")};
    if (const std::string file = profile.get("web_identity_token_file"); !file.empty()) {
      return keys_for_web_identity(role, file, settings_, deadline_);
    }
    const std::optional<AwsKeys> caller = source_of(profile);
    require(caller.has_value(), "there are no keys with which to assume the role of the profile " +
                                    name + " (check its source_profile or credential_source)");
    return keys_for_role(role, checked(*caller), settings_, deadline_);
  }

  std::optional<AwsKeys> source_of(const AwsSection& profile) {
    if (const std::string name = profile.get("source_profile"); !name.empty()) {
      return from_profile(name);
    }
    const std::string source = to_lower(profile.get("credential_source"));
    if (source == "environment") {
      return keys_in(environment_);
    }
    if (source == "ecscontainer" && has_container_role(environment_)) {
      return keys_from_container(settings_, deadline_);
    }
    if (source == "ec2instancemetadata") {
      return keys_from_instance(settings_, deadline_);
    }
    return std::nullopt;
  }

  const AwsSettings& settings_;
  const Environment& environment_;
  Deadline& deadline_;
  Words roles_; // The profiles whose roles are being assumed.
};

} // namespace

AwsKeys find_keys(const AwsSettings& settings, Deadline& deadline) {
  return checked(Chain(settings, deadline).find());
}

} // namespace nvcc_lite
