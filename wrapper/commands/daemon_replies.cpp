#include "wrapper/commands/daemon_replies.h"

#include "wrapper/client.h"
#include "wrapper/commands/cache_admin.h"

#include <nlohmann/json.hpp>

namespace nvcc_lite {
namespace {

using nlohmann::json;

std::optional<json> status_object(const Settings& settings) {
  const auto reply = ask_running_daemon({Command::status, {settings}});
  return reply ? std::optional<json>(json::parse(output_of(*reply))) : std::nullopt;
}

Finding::Level level_named(std::string_view name) {
  if (name == "ok") {
    return Finding::Level::ok;
  }
  return name == "note" ? Finding::Level::note : Finding::Level::problem;
}

} // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunningStep, source, step, arch, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DaemonStatus, pid, version, cache_dir,
                                                uptime_seconds, resident_bytes, jobs,
                                                memory_budget_bytes, memory_reserved_bytes, parked,
                                                parked_bytes, kept_page_bytes, requests, waiting,
                                                uploads, running)

std::optional<DaemonStatus> ask_status(const Settings& settings) {
  const std::optional<json> status = status_object(settings);
  return status ? std::optional(status->get<DaemonStatus>()) : std::nullopt;
}

std::string ask_status_as_json(const Settings& settings) {
  const std::optional<json> status = status_object(settings);
  json object = status.value_or(json{{"cache_dir", settings.cache_dir}});
  object["alive"] = status.has_value();
  return object.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

std::vector<Section> ask_keys(const Settings& settings, const std::string& source,
                              const std::string& output) {
  std::vector<Section> sections;
  for (const json& key :
       json::parse(output_of(ask_daemon({Command::keys, {settings, {source, output}}})))) {
    Section& section = sections.emplace_back(Section{"Key of " + key.value("name", "")});
    for (const json& field : key.at("fields")) {
      section.rows.push_back({field.value("label", ""), field.value("value", "")});
    }
  }
  return sections;
}

std::vector<Finding> ask_findings(const Request& request) {
  std::vector<Finding> findings;
  for (const json& item : json::parse(output_of(ask_daemon(request)))) {
    findings.push_back({item.value("topic", ""), level_named(item.value("level", "")),
                        item.value("text", ""), item.value("remedy", "")});
  }
  return findings;
}

} // namespace nvcc_lite
