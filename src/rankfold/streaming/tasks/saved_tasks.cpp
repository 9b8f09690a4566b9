// What checkpoints hold of a Streaming job: its fingerprint, and the files of its finished tasks.

#include "rankfold/streaming/tasks/saved_tasks.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "rankfold/base/public/hash.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail::streaming {
namespace {

// The first byte of a key, which goes on with a path within the output.
enum FileRecord : char { new_file = 'f', more_of_file = '+', new_directory = 'd', new_link = 'l' };

std::string hash_of(std::string_view value) {
  return fmt::format("hash {:016x}", hash_bytes(value));
}

void add_stamps(const std::string& path, std::vector<InputFile>& files) {
  const auto status = fresh_status(path);
  if (status && S_ISREG(status->mode)) files.push_back({path, status->bytes, status->modified_ns});
}

// Other files that a command names may be ones that it writes, and the system's differ by node.
bool is_own_program(const std::string& word) {
  const std::string extension = ascii_lower(std::filesystem::path(word).extension().string());
  const bool is_script =
      std::ranges::count(split(".py .sh .pl .rb .r .awk .sed .js .php .jar", " "), extension) > 0;
  return (is_script || access(word.c_str(), X_OK) == 0) && !word.starts_with("/usr/") &&
         !word.starts_with("/bin/");
}

void move_file_to(LocalPairs& saved, const std::filesystem::path& top, const std::string& name) {
  namespace fs = std::filesystem;
  const fs::path path = top / name;
  refresh_names(path);
  if (fs::is_symlink(path)) {
    saved.add_raw(char{new_link} + name, fs::read_symlink(path).string());
  } else if (fs::is_directory(path)) {
    return saved.add_raw(char{new_directory} + name, "");
  } else {
    const File file = File::open(path, O_RDONLY);
    const std::uint64_t size = fresh_status(file).bytes;
    saved.add_raw(char{new_file} + name, "");
    std::string chunk;
    for (std::uint64_t at = 0; at < size; at += chunk.size()) {
      chunk.resize(std::min<std::uint64_t>(256 * kib, size - at));
      file.read_at(at, chunk.data(), chunk.size());
      saved.add_raw(std::string(1, more_of_file), chunk);
    }
  }
  fs::remove(path);
}

}  // namespace

void describe_for_checkpoints(const Arguments& arguments,
                              std::map<std::string, std::string>& parameters) {
  parameters = {{"-mapper", hash_of(arguments.mapper)},
                {"-combiner", hash_of(arguments.combiner)},
                {"-reducer", hash_of(arguments.reducer)},
                {"-inputformat", arguments.input_format},
                {"-outputformat", arguments.output_format},
                {"-partitioner", arguments.partitioner},
                {"-lazyOutput", arguments.lazy_output ? "on" : "off"}};
  for (const Shipped& shipped : arguments.shipped)
    parameters["the shipped " + shipped.link_name] = "";
  for (const auto& [name, value] : arguments.command_environment)
    parameters["-cmdenv " + name] = hash_of(value);
  for (const auto& [name, value] : arguments.properties.starting_with(""))
    parameters["-D " + name] = hash_of(value);
}

void depend_on_programs(Journal& journal, const Arguments& arguments) {
  namespace fs = std::filesystem;
  std::vector<InputFile> files;
  for (const Shipped& shipped : arguments.shipped) {
    if (!store_of(shipped.path).is_local()) {
      std::ranges::move(list_inputs({shipped.path}), std::back_inserter(files));
      continue;
    }
    add_stamps(shipped.path, files);
    if (!fs::is_directory(shipped.path)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(shipped.path)) {
      if (entry.path().extension() != ".pyc") add_stamps(entry.path(), files);
    }
  }
  for (const std::string& command : {arguments.mapper, arguments.combiner, arguments.reducer}) {
    for (const std::string& word : split_command(command)) {
      if (is_own_program(word)) add_stamps(word, files);
    }
  }
  std::ranges::sort(files, {}, &InputFile::path);
  journal.depends_on("the program's file", files);
}

void move_files_to(LocalPairs& saved, RankContext& context) {
  Comm& comm = context.engine.comm;
  const std::filesystem::path& top = context.directory;
  const bool is_shared = context.output.local_path().has_value();
  comm.barrier();
  std::vector<std::vector<std::string>> shares(is_shared ? (comm.is_root() ? comm.ranks() : 0) : 1);
  if (!shares.empty()) {
    refresh_names(top / "_SUCCESS");
    for (std::size_t count = 0;
         const auto& entry : std::filesystem::recursive_directory_iterator(top))
      shares[count++ % shares.size()].push_back(entry.path().lexically_relative(top));
  }
  for (const std::string& name : is_shared ? comm.scatter(shares) : shares[0])
    move_file_to(saved, top, name);
}

void put_files_back(Pairs& saved, RankContext& context) {
  namespace fs = std::filesystem;
  const fs::path& top = context.directory;
  context.engine.comm.barrier();
  File file;
  const auto close_file = [&] {
    if (file) file.sync();
    file = File();
  };
  Observer no_observer;
  saved.own(Order::any).scan(Spool::Reader::drain, no_observer, [&](const EncodedPair& record) {
    if (record.key.empty()) return;
    if (record.key[0] == more_of_file) return file.write(record.value);
    close_file();
    const fs::path path = top / record.key.substr(1);
    fs::create_directories(record.key[0] == new_directory ? path : path.parent_path());
    if (record.key[0] == new_link) fs::create_symlink(record.value, path);
    if (record.key[0] == new_file)
      file = File::open(path, O_WRONLY | O_CREAT | O_TRUNC, context.output.name());
  });
  close_file();
}

}  // namespace rankfold::detail::streaming
