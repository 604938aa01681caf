// Everything outside the command line that one compile depended on, free of the checkout's path.
#pragma once

#include "engine/observation.h"
#include "engine/relocation.h"

#include "common/environment.h"

#include <variant>

namespace nvcc_lite {

// A program that a driver finds on PATH, after its own folders.
struct ProgramLookup {
  std::string name{};
  std::string folders_before{};
  std::string found{};

  std::optional<std::string> find(const Environment& environment, std::string_view folder) const;

  bool operator==(const ProgramLookup&) const = default;
  static auto fields(auto& s) { return std::tie(s.name, s.folders_before, s.found); }
};

// What a compile read and where it searched, as its own command spelled them.
struct InputList {
  Words sources{}; // The unit's source is the first.
  Words tools{};
  std::vector<ProgramLookup> programs{};
  Words listed_folders{};  // From the command line.
  Words builtin_folders{}; // The compiler's own.
  Words forced_headers{};  // -include
  std::vector<std::uint32_t> roots_in_tokens{};
  bool shows_clock = false;
  bool clock_in_arguments = false;
  Words mentioned{}; // By #line. Warnings quote them and line tables describe them, if they exist.
};

struct InputState {
  struct File {
    Location location{};
    Digest contents{}; // Zero where there was no file.

    bool matches(const FileTable::File& now) const {
      return contents == (now ? now->contents : Digest{});
    }
    static auto fields(auto& self) { return std::tie(self.location, self.contents); }
  };

  // A root whose spelling reached the tokens, as through __FILE__.
  struct Pin {
    std::uint32_t root = 0;
    std::string spelling{};
    static auto fields(auto& self) { return std::tie(self.root, self.spelling); }
  };

  std::vector<File> sources{};
  std::vector<File> tools{}; // And the mentioned files: neither is scanned for headers.
  std::vector<ProgramLookup> programs{};
  std::vector<Location> search_folders{};
  std::vector<Location> forced_headers{};
  Words computed_names{}; // Explain the files that no literal #include reaches.
  std::vector<Pin> pins{};
  Digest lookups{}; // See Observation.

  static auto fields(auto& s) {
    return std::tie(s.sources, s.tools, s.programs, s.search_folders, s.forced_headers,
                    s.computed_names, s.pins, s.lookups);
  }
};

// Where a request stands: what gives a state's locations their meaning.
struct Place {
  const Roots& roots;
  const std::string& folder;
  const Environment& environment;

  std::string absolute(const Location& location) const;
};

// Why a compile's inputs cannot stand for its result.
struct Untracked {
  std::string why;
};

struct CapturedInputs {
  InputState state;
  Snapshot snapshot;
  std::optional<std::string> precompiled_header;
};

// `started` is a tick from before anything read the inputs.
std::variant<CapturedInputs, Untracked> capture_inputs(const InputList& inputs, FileTime started,
                                                       const Place& place, FileTable& files);

bool programs_unchanged(const std::vector<ProgramLookup>& programs, const Place& place);

// Returns a snapshot if the files are now as `state` has them.
std::optional<Snapshot> check_inputs(const InputState& state, const Place& place, FileTable& files);

} // namespace nvcc_lite
