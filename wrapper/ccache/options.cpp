#include "wrapper/ccache/options.h"

#include <algorithm>
#include <array>

namespace nvcc_lite::ccache {
namespace {

using enum ValueKind;
using enum Trust;

constexpr auto rows = std::to_array<Option>({
    {"absolute_paths_in_stderr", "ABSSTDERR", boolean, anywhere, "", "false"},
    {"base_dir", "BASEDIR", text, anywhere, "base_dir"},
    {"cache_dir", "DIR", text, never, "cache_dir"},
    {"ceiling_dirs", "CEILING_DIRS", text, never, ""},
    {"ceiling_markers", "CEILING_MARKERS", text, never, "", ".git"},
    {"compiler", "COMPILER", text, safe_dirs, ""},
    {"compiler_check", "COMPILERCHECK", text, anywhere, "", "content"},
    {"compiler_type", "COMPILERTYPE", text, anywhere, "", "auto"},
    {"compression", "COMPRESS", boolean, anywhere, "", "true"},
    {"compression_level", "COMPRESSLEVEL", number, anywhere, "compression_level"},
    {"debug", "DEBUG", boolean, anywhere, "", "false"},
    {"debug_dir", "DEBUGDIR", text, safe_dirs, ""},
    {"debug_level", "DEBUGLEVEL", number, anywhere, "", "2"},
    {"depend_mode", "DEPEND", boolean, anywhere, "", "false"},
    {"direct_mode", "DIRECT", boolean, anywhere, "direct_mode"},
    {"disable", "DISABLE", boolean, anywhere, "disable"},
    {"extra_files_to_hash", "EXTRAFILES", text, anywhere, "extra_files"},
    {"file_clone", "FILECLONE", boolean, anywhere, "", "false"},
    {"hard_link", "HARDLINK", boolean, anywhere, "", "false"},
    {"hash_dir", "HASHDIR", boolean, anywhere, "hash_dir"},
    {"ignore_headers_in_manifest", "IGNOREHEADERS", text, anywhere, ""},
    {"ignore_options", "IGNOREOPTIONS", text, anywhere, ""},
    {"inode_cache", "INODECACHE", boolean, anywhere, "", "true"},
    {"keep_comments_cpp", "COMMENTS", boolean, anywhere, "", "false"},
    {"libexec_dirs", "LIBEXEC_DIRS", text, safe_dirs, "libexec_dirs"},
    {"log_file", "LOGFILE", text, safe_dirs, "log_file"},
    {"max_files", "MAXFILES", number, never, "max_files"},
    {"max_size", "MAXSIZE", number, never, "max_size"},
    {"msvc_dep_prefix", "MSVC_DEP_PREFIX", text, anywhere, ""},
    {"msvc_utf8", "MSVC_UTF8", boolean, anywhere, "", "true"},
    {"namespace", "NAMESPACE", text, anywhere, "namespace"},
    {"path", "PATH", text, safe_dirs, ""},
    {"pch_external_checksum", "PCH_EXTSUM", boolean, anywhere, "", "false"},
    {"prefix_command", "PREFIX", text, safe_dirs, "prefix_command"},
    {"prefix_command_cpp", "PREFIX_CPP", text, safe_dirs, ""},
    {"read_only", "READONLY", boolean, anywhere, "read_only"},
    {"read_only_direct", "READONLY_DIRECT", boolean, anywhere, "", "false"},
    {"recache", "RECACHE", boolean, anywhere, "recache"},
    {"remote_only", "REMOTE_ONLY", boolean, anywhere, "", "false"},
    {"remote_storage", "REMOTE_STORAGE", text, safe_dirs, "remote_storage"},
    {"reshare", "RESHARE", boolean, anywhere, "", "false"},
    {"response_file_format", "RESPONSE_FILE_FORMAT", text, anywhere, "", "auto"},
    {"safe_dirs", "SAFE_DIRS", text, never, ""},
    {"sloppiness", "SLOPPINESS", text, anywhere, ""},
    {"stats", "STATS", boolean, anywhere, "stats"},
    {"stats_log", "STATSLOG", text, safe_dirs, ""},
    {"temporary_dir", "TEMPDIR", text, safe_dirs, "temp_dir"},
    {"umask", "UMASK", text, safe_dirs, "umask"},
});

const Option* find_by(std::string_view Option::*field, std::string_view name) {
  const auto* found = std::ranges::find(rows, name, field);
  return found == rows.end() ? nullptr : found;
}

} // namespace

std::span<const Option> options() {
  return rows;
}

const Option* find_option(std::string_view key) {
  return find_by(&Option::key, key == "secondary_storage" ? "remote_storage" : key);
}

const Option* find_option_by_variable(std::string_view variable) {
  if (variable == "SECONDARY_STORAGE") {
    return find_option("remote_storage");
  }
  return find_by(&Option::variable, variable == "CC" ? "COMPILER" : variable);
}

} // namespace nvcc_lite::ccache
