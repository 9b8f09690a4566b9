// The fingerprint by which a checkpoint is matched to a run. Inputs are sampled and not hashed
// whole, so it is cheap, but misses an edit that keeps a file's size and time and lies between the
// samples.

#include "rankfold/checkpoint/run_identity.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/columns/public/time.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/encoding/value_codec.h"

namespace rankfold::detail {
namespace {

constexpr const char* description_array = "description";
constexpr const char* fields_array = "fields";

[[noreturn]] void refuse_other_run(const Hdf5Reader& file, std::string_view difference) {
  throw Error(
      fmt::format("{} is the checkpoint of another run: {}. Name another --checkpoint directory",
                  file.path(), difference));
}

// Of evenly spread blocks, from its start to its end. Checkpoints hold the hash, so the choice of
// blocks is part of their format.
std::uint64_t hash_of_sample(const InputFile& listed, std::uint64_t files_in_all) {
  const std::uint64_t bytes = std::max(16 * mib / files_in_all, 12 * kib);
  if (listed.bytes == 0 || !store_of(listed.path).is_local()) return 0;  // an object has its ETag
  const std::uint64_t blocks =
      listed.bytes <= bytes ? 1 : std::clamp<std::uint64_t>(bytes / (64 * kib), 3, 64);
  std::string block(std::min(listed.bytes, bytes / blocks), '\0');
  const File file = File::open(listed.path, O_RDONLY);
  std::vector<std::uint64_t> hashes;
  for (std::uint64_t i = 0; i < blocks; ++i) {
    const std::uint64_t offset = i == 0 ? 0 : (listed.bytes - block.size()) * i / (blocks - 1);
    file.read_at(offset, block.data(), block.size());
    hashes.push_back(hash_bytes(block));
  }
  return hash_bytes(encode_value(hashes));
}

std::pair<std::string, std::string> field_for_sample(std::string_view role,
                                                     const std::vector<std::uint64_t>& hashes) {
  return {fmt::format("the hash of a sample of the bytes of {}", role),
          fmt::format("{:x}", hash_bytes(encode_value(hashes)))};
}

std::map<std::string_view, std::string_view> values_in(std::string_view description) {
  std::map<std::string_view, std::string_view> values;
  for (std::string_view line : split(description, "\n")) {
    const std::string_view what = take_until(line, "\t");
    values[what] = line;
  }
  return values;
}

bool has_program(const Hdf5Reader& file, const std::string& program) {
  return !file.has("program") || file.text("program") == program;
}

}  // namespace

void RunIdentity::describe(std::string_view what, std::string_view value) {
  description_ += fmt::format("{}\t{}\n", what, value);
}

void RunIdentity::describe(std::string_view role, const InputFile& file) {
  constexpr std::int64_t second = 1'000'000'000;
  const std::string path = store_of(file.path).absolute(file.path);
  describe(fmt::format("{} {:?}", role, path),
           fmt::format("{} from {}.{:09} UTC{}", show_count(file.bytes, "byte"),
                       show_time(file.modified_ns / second), file.modified_ns % second,
                       file.version.empty() ? "" : ", ETag " + file.version));
}

void RunIdentity::add_sample(std::string_view role, const Input& input) {
  const auto hashes = parallel_map(input.comm(), input.files(), [&](const InputFile& file) {
    return hash_of_sample(file, input.facts().files);
  });
  if (input.comm().is_root()) fields.insert(field_for_sample(role, hashes));
}

void RunIdentity::add_sample(std::string_view role, const std::vector<InputFile>& own_files) {
  std::vector<std::uint64_t> hashes(own_files.size());
  std::ranges::transform(own_files, hashes.begin(), [&](const InputFile& file) {
    return hash_of_sample(file, own_files.size());
  });
  fields.insert(field_for_sample(role, hashes));
}

void RunIdentity::write_to(Comm& comm, Hdf5Writer& file, bool briefly) const {
  const bool described = comm.is_root() && (!briefly || description_.size() < 64 * kib);
  file.set("run", key);
  file.set("program", program);
  file.write(description_array, Element::u8, description_.data(),
             described ? description_.size() : 0);
  const std::string bytes = comm.is_root() ? encode_value(fields) : "";
  file.write(fields_array, Element::u8, bytes.data(), bytes.size());
}

void RunIdentity::check(const Hdf5Reader& file) const {
  if (!file.has("run"))
    throw Error(file.path() + " is not a checkpoint; name another --checkpoint directory");
  if (file.text("run") != key || !has_program(file, program)) refuse(file);
  if (!file.has_array(fields_array)) return;
  const auto shown = [](const std::string& value) {
    return value.empty() ? "not given" : excerpt(value);
  };
  for (const auto& [name, before] : decode_value<decltype(fields)>(file.read_bytes(fields_array))) {
    if (const auto now = fields.find(name); now != fields.end() && now->second != before)
      refuse_other_run(
          file, fmt::format("{} was {}, and is now {}", name, shown(before), shown(now->second)));
  }
}

void RunIdentity::refuse(const Hdf5Reader& file) const {
  std::string earlier(file.has_array(description_array) ? file.size_of(description_array) : 0, ' ');
  file.read<char>(description_array, 0, earlier);
  refuse_other_run(file, file.text("run") == key && !has_program(file, program)
                             ? fmt::format("its vertex program was {}, and is now {}",
                                           file.text("program"), program)
                         : earlier.empty() ? "the inputs or the options differ"
                                           : difference_from(earlier));
}

std::string RunIdentity::difference_from(std::string_view earlier) const {
  const auto before = values_in(earlier);
  const auto now = values_in(description_);
  for (std::string_view value : split(description_, "\n")) {
    const std::string_view what = take_until(value, "\t");
    if (!before.contains(what)) return fmt::format("{} is new", what);
    if (before.at(what) != value)
      return fmt::format("{} was {}, and is now {}", what, before.at(what), value);
  }
  for (const auto& [what, value] : before) {
    if (!now.contains(what)) return fmt::format("{} is now missing", what);
  }
  return "the inputs come in another order, or another number of times";
}

}  // namespace rankfold::detail
