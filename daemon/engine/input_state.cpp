#include "engine/input_state.h"

#include "common/paths.h"
#include "common/programs.h"

namespace nvcc_lite {
namespace {

Observation observe(const InputState& state, Snapshot files_only, const Place& place,
                    FileTable& files) {
  HeaderSearch search{place.folder, {}, {}, state.computed_names};
  for (const Location& folder : state.search_folders) {
    search.folders.push_back(place.absolute(folder));
  }
  for (const Location& header : state.forced_headers) {
    search.forced.push_back(place.roots.resolve(header));
  }
  return observe_lookups(std::move(files_only), search, files);
}

// A file that a macro named was found under some folder of the search; any could be the one.
Words possible_names(const std::string& path, const InputState& state, const Snapshot& snapshot,
                     const Place& place) {
  Words folders;
  for (const Location& folder : state.search_folders) {
    folders.push_back(absolute_in(place.absolute(folder), ""));
  }
  for (const FileTable::File& source : snapshot.sources) {
    if (source->scan.computed_include) {
      folders.emplace_back(folder_of(source->path));
    }
  }
  Words names;
  for (const std::string& folder : folders) {
    if (path.starts_with(folder)) {
      append_new(names, path.substr(folder.size()));
    }
  }
  return names;
}

std::optional<Untracked> doubt_about(const FileTable::File& file, const std::string& name,
                                     const InputList& inputs, FileTime started) {
  if (!file) {
    return Untracked{name + " cannot be read again"};
  }
  if (!file->stat.older_than(started)) {
    return Untracked{name + " changed during the compile"};
  }
  if (file->scan.untracked_lookup) {
    return Untracked{name + " looks for a file whose name cannot be read from the text"};
  }
  if (inputs.shows_clock && (file->scan.mentions_clock || inputs.clock_in_arguments)) {
    return Untracked{name + " uses __DATE__ or __TIME__"};
  }
  return std::nullopt;
}

// For a file that need not exist. The snapshot then watches its place.
FileTable::File watch(const std::string& path, FileTable& files, Snapshot& snapshot) {
  const FileStat before = FileStat::of(path);
  FileTable::File file = files.tool(path);
  if (file) {
    snapshot.tools.push_back(file);
  } else {
    snapshot.others.emplace_back(path, before);
  }
  return file;
}

} // namespace

std::optional<std::string> ProgramLookup::find(const Environment& environment,
                                               std::string_view folder) const {
  return find_program(name, folders_before + environment.get("PATH"), folder);
}

std::string Place::absolute(const Location& location) const {
  return absolute_in(folder, roots.resolve(location));
}

std::variant<CapturedInputs, Untracked> capture_inputs(const InputList& inputs, FileTime started,
                                                       const Place& place, FileTable& files) {
  InputState state;
  Snapshot snapshot;
  for (const std::string& name : inputs.sources) {
    const FileTable::File file = files.source(absolute_in(place.folder, name));
    if (auto doubt = doubt_about(file, name, inputs, started)) {
      return std::move(*doubt);
    }
    state.sources.push_back({place.roots.locate(name), file->contents});
    snapshot.sources.push_back(file);
  }
  for (const std::string& name : inputs.tools) {
    const FileTable::File file = files.tool(absolute_in(place.folder, name));
    if (auto doubt = doubt_about(file, name, {}, started)) {
      return std::move(*doubt);
    }
    state.tools.push_back({{0, name}, file->contents});
    snapshot.tools.push_back(file);
  }
  for (const std::string& name : inputs.mentioned) {
    const FileTable::File file = watch(absolute_in(place.folder, name), files, snapshot);
    if (auto doubt = file ? doubt_about(file, name, {}, started) : std::nullopt) {
      return std::move(*doubt);
    }
    state.tools.push_back({{0, name}, file ? file->contents : Digest{}});
  }
  state.programs = inputs.programs;
  for (const std::string& folder : inputs.listed_folders) {
    append_new(state.search_folders, place.roots.locate_folder(folder));
  }
  for (const std::string& folder : inputs.builtin_folders) {
    append_new(state.search_folders, Location{0, folder});
  }
  for (const std::string& header : inputs.forced_headers) {
    append_new(state.forced_headers, place.roots.locate(header));
  }

  Observation observation = observe(state, snapshot, place, files);
  if (!observation.unexplained.empty()) {
    for (const std::string& path : observation.unexplained) {
      append(state.computed_names, possible_names(path, state, snapshot, place));
    }
    observation = observe(state, snapshot, place, files);
  }
  if (observation.newest && !observation.newest->older_than(started)) {
    return Untracked{"a header appeared during the compile"};
  }
  state.lookups = observation.digest;

  // With a file that no search explains, nothing shows that another checkout would read its twin.
  const Words& roots = place.roots.spellings();
  for (std::uint32_t root = 1; root <= roots.size(); ++root) {
    if (has(inputs.roots_in_tokens, root) || !observation.unexplained.empty()) {
      state.pins.push_back({root, roots[root - 1]});
    }
  }
  return CapturedInputs{std::move(state), std::move(observation.snapshot),
                        std::move(observation.precompiled_header)};
}

bool programs_unchanged(const std::vector<ProgramLookup>& programs, const Place& place) {
  return std::ranges::all_of(programs, [&](const ProgramLookup& program) {
    return program.find(place.environment, place.folder) == program.found;
  });
}

std::optional<Snapshot> check_inputs(const InputState& state, const Place& place,
                                     FileTable& files) {
  for (const InputState::Pin& pin : state.pins) {
    if (place.roots.resolve({pin.root, ""}) != pin.spelling) {
      return std::nullopt;
    }
  }
  Snapshot snapshot;
  const auto same_source = [&](const InputState::File& wanted) {
    const auto& file = snapshot.sources.emplace_back(files.source(place.absolute(wanted.location)));
    return file && wanted.matches(file);
  };
  const auto same_tool = [&](const InputState::File& wanted) {
    return wanted.matches(watch(place.absolute(wanted.location), files, snapshot));
  };
  if (state.sources.empty() || !programs_unchanged(state.programs, place) ||
      !std::ranges::all_of(state.sources, same_source) ||
      !std::ranges::all_of(state.tools, same_tool)) {
    return std::nullopt;
  }
  Observation observation = observe(state, std::move(snapshot), place, files);
  return observation.digest == state.lookups ? std::optional(std::move(observation.snapshot))
                                             : std::nullopt;
}

} // namespace nvcc_lite
