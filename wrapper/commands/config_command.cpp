#include "wrapper/commands/config_command.h"

#include "common/util/files.h"
#include "common/util/paths.h"
#include "wrapper/commands/format.h"
#include "wrapper/commands/json_views.h"
#include "wrapper/shim.h"

namespace nvcc_lite {
namespace {

const SettingRow& row_named(std::string_view name) {
  const std::string key = normalize_key(name);
  for (const SettingRow& row : setting_rows()) {
    if (key == row.key || key == to_lower(row.variable)) {
      return row;
    }
  }
  // In KEY=VALUE, the value could hold a credential.
  const bool joined = contains(name, "=");
  throw ConfigError('"' + printable(name.substr(0, name.find('='))) + (joined ? "=..." : "") +
                    "\" is not a setting (nvcc-lite config lists them)");
}

Section files_section(const Environment& environment) {
  const std::string user = user_config_path(environment);
  const auto project = project_config_path(current_folder());
  return {"Files",
          {{"user", user.empty() ? "none" : user, is_regular_file(user) ? "" : "(absent)"},
           {"project", project.value_or("none")}}};
}

std::string config_as_text(const Config& config, const Environment& environment) {
  Section settings{"Settings"};
  for (const SettingRow& row : setting_rows()) {
    settings.rows.push_back(
        {std::string(row.key), row.show(config.settings), '(' + origin_of(config, row) + ')'});
  }
  // An ignored value is not shown: nothing here knows whether it holds a credential.
  Section ignored{"Ignored, since they have no meaning here"};
  for (const Assignment& assignment : config.ignored) {
    ignored.rows.push_back({assignment.key, "ignored", '(' + assignment.origin + ')'});
  }
  return as_text({settings, ignored, files_section(environment)});
}

} // namespace

int show_config(const ConfigSources& sources, bool json) {
  const SalvagedConfig salvaged = sources.salvage();
  const Config& config = salvaged.config;
  const Words& errors = salvaged.errors;
  print(json ? config_as_json(config) : config_as_text(config, sources.environment));
  std::ranges::for_each(config.notices, say);
  std::ranges::for_each(errors, say);
  return errors.empty() ? 0 : 1;
}

void show_setting(const ConfigSources& sources, std::string_view key) {
  print(row_named(key).show(sources.load()) + '\n');
}

void change_setting(const ConfigSources& sources, std::string_view key, std::string_view value) {
  const SettingRow& row = row_named(key);
  const std::string stored = value_to_save(row, trim(value));
  if (row.key == "remote_storage") {
    Config tried = sources.salvage().config;
    tried.notices.clear();
    tried.apply({"remote_storage", stored, "remote_storage"});
    tried.review_remote_storage(sources.environment);
    if (!tried.notices.empty()) {
      throw ConfigError(tried.notices[0] + "; nothing is saved");
    }
  }
  const std::string path = user_config_path(sources.environment);
  if (path.empty()) {
    throw ConfigError("there is no user's file (set HOME or NVCC_LITE_CONFIG)");
  }
  write_config_value(path, row.key, stored);

  const SalvagedConfig after = sources.salvage();
  for (const std::string& error : after.errors) {
    say("still to be corrected: " + error);
  }
  if (const std::string origin = origin_of(after.config, row);
      !origin.starts_with(path + ':') && after.config.origins.contains(row.key)) {
    say(std::string(row.key) + " is written to " + path + ", but " + origin + " overrides it");
  }
}

} // namespace nvcc_lite
