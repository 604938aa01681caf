// AWS's shared config and credentials files, as its SDKs read them.
//
//   file    := { "[" [kind " "] name "]" { setting } }       kind is "profile" or "services"
//   setting := name "=" value | name "=" { indented setting }
//
// "#" and ";" begin a comment at the start of a line or after white space. Sections of one name add
// up, and the last value wins. Those rules and the nesting are why no INI library reads the files.
#pragma once

#include "common/util/environment.h"

#include <map>
#include <string>

namespace nvcc_lite {

struct AwsSection {
  // Names are in lower case. A nested one is "s3.endpoint_url".
  std::map<std::string, std::string> values{};

  std::string get(const std::string& name) const; // Empty if unset.
};

class AwsFiles {
public:
  // Throws std::runtime_error, which names the line and does not quote it.
  explicit AwsFiles(const Environment& environment);

  bool has_profile(const std::string& name) const;
  AwsSection profile(const std::string& name) const;
  AwsSection services(const std::string& name) const;

private:
  AwsSection section(const std::string& title) const;

  std::map<std::string, AwsSection> sections_; // By "KIND NAME".
};

// A path from one of AWS's settings. It may start with "~/", or be relative to the caller's PWD.
std::string aws_path(const std::string& path, const Environment& environment);

} // namespace nvcc_lite
