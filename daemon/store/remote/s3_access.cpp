#include "store/remote/s3_access.h"

#include "common/settings/config_file.h"
#include "common/util/files.h"

#include <boost/property_tree/ini_parser.hpp>

#include <sstream>

namespace nvcc_lite {
namespace {

using Section = boost::property_tree::ptree;

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw std::runtime_error(otherwise);
  }
}

std::string first_of(const Words& values) {
  const auto found = std::ranges::find_if_not(values, &std::string::empty);
  return found == values.end() ? "" : *found;
}

std::string file_named(const Environment& environment, std::string_view variable,
                       const std::string& usual) {
  const std::string path = first_of({environment.get(variable), usual});
  return path.starts_with("~/") ? environment.get("HOME") + path.substr(1) : path;
}

// Lines that are indented below "name =" are nested settings, whose names may repeat.
std::string without_nested_settings(std::string_view file) {
  std::string text;
  std::size_t parent_depth = std::string::npos;
  for (const std::string& line : split(file, "\n")) {
    if (const std::size_t depth = line.find_first_not_of(whitespace); depth <= parent_depth) {
      parent_depth = line.find('=') == line.find_last_not_of(whitespace) ? depth : line.npos;
      text += line + '\n';
    }
  }
  return text;
}

Section read_section(const std::string& path, const std::string& name) {
  std::istringstream stream(
      without_nested_settings(read_file(path, max_config_bytes).value_or("")));
  Section file;
  try {
    boost::property_tree::read_ini(stream, file);
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw std::runtime_error(path + ": " + error.message());
  }
  const auto found = file.find(name);
  return found == file.not_found() ? Section() : found->second;
}

std::optional<S3Keys> keys_in(const Section& section) {
  S3Keys keys{section.get("aws_access_key_id", ""), section.get("aws_secret_access_key", ""),
              section.get("aws_session_token", "")};
  return keys.id.empty() || keys.secret.empty() ? std::nullopt : std::optional(std::move(keys));
}

S3Keys find_keys(const Endpoint& endpoint, const std::string& profile, const Section& config) {
  const Environment& environment = endpoint.environment;
  S3Keys given{environment.get("AWS_ACCESS_KEY_ID"), environment.get("AWS_SECRET_ACCESS_KEY"),
               environment.get("AWS_SESSION_TOKEN")};
  if (endpoint.spec.s3.profile.empty() && !given.id.empty()) {
    require(!given.secret.empty(), "AWS_ACCESS_KEY_ID is set, but AWS_SECRET_ACCESS_KEY is not");
    return given;
  }
  const std::string path =
      file_named(environment, "AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials");
  std::optional<S3Keys> keys = keys_in(read_section(path, profile));
  keys = keys ? keys : keys_in(config);
  require(keys.has_value(), "there are no keys (set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                            "add the profile " +
                                profile + " to " + path + ", or add @anonymous)");
  return *keys;
}

RemoteUrl place_bucket(const Endpoint& endpoint, const std::string& server,
                       const std::string& region) {
  const std::string& bucket = endpoint.url.host;
  const std::string amazon =
      "s3." + region + ".amazonaws.com" + (region.starts_with("cn-") ? ".cn" : "");
  RemoteUrl url =
      RemoteUrl::parse(contains(server, "://") ? server : "https://" + first_of({server, amazon}));
  require(is_one_of(url.scheme, {"http", "https"}) && !url.host.empty() && !url.password &&
              url.query.empty(),
          "the endpoint is not of the form http[s]://HOST[:PORT][/PATH]");
  Words folders = split(percent_decode(url.path), "/");
  // Amazon's certificate does not cover a bucket's name that holds a dot.
  if (endpoint.spec.s3.virtual_host.value_or(server.empty() && !contains(bucket, "."))) {
    url.host.insert(0, bucket + '.');
  } else {
    folders.push_back(bucket);
  }
  append(folders, split(percent_decode(endpoint.url.path), "/"));
  url.path = "/";
  for (const std::string& folder : folders) {
    url.path += percent_encode(folder) + '/';
  }
  return url;
}

} // namespace

S3Access find_s3_access(const Endpoint& endpoint) {
  const S3Options& options = endpoint.spec.s3;
  const Environment& environment = endpoint.environment;
  const std::string profile =
      first_of({options.profile, environment.get("AWS_PROFILE"), "default"});
  const Section config = read_section(file_named(environment, "AWS_CONFIG_FILE", "~/.aws/config"),
                                      profile == "default" ? profile : "profile " + profile);
  S3Access access;
  access.region =
      first_of({options.region, environment.first_of({"AWS_REGION", "AWS_DEFAULT_REGION"}),
                config.get("region", ""), "us-east-1"});
  require(is_plain_name(access.region), "the region is not a name such as us-east-1");
  const std::string server =
      first_of({options.endpoint, environment.first_of({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}),
                config.get("endpoint_url", "")});
  access.folder = place_bucket(endpoint, server, access.region);
  if (!options.anonymous) {
    access.keys = find_keys(endpoint, profile, config);
    require((access.keys->id + access.keys->session_token).find_first_of(whitespace) ==
                std::string::npos,
            "the key's id or the session token holds white space");
  }
  return access;
}

} // namespace nvcc_lite
