#pragma once

// A map from types to values that can be sent between ranks. With it, each format keeps its own
// struct in a Layout, which need not know the formats. A received section stays encoded until it is
// first asked for. A lookup costs a search, so loops over rows hold a reference.

#include <any>
#include <map>
#include <string>

#include "rankfold/encoding/value_codec.h"

namespace rankfold::detail {

class LayoutSections {
 public:
  // `Section` has a serialize() and a unique static name, `section`. A missing one is made empty.
  template <class Section>
  Section& get() {
    auto [entry, is_new] = decoded_.try_emplace(Section::section);
    if (is_new) {
      const auto received = encoded_.find(std::string(Section::section));
      entry->second = {
          received == encoded_.end() ? Section{} : decode_value<Section>(received->second),
          [](const std::any& value) { return encode_value(std::any_cast<const Section&>(value)); }};
    }
    return std::any_cast<Section&>(entry->second.value);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    if constexpr (Archive::is_loading::value) decoded_.clear();
    for (const auto& [name, one] : decoded_) encoded_[std::string(name)] = one.encode(one.value);
    archive& encoded_;
  }

 private:
  struct DecodedSection {
    std::any value;
    std::string (*encode)(const std::any&) = nullptr;
  };

  std::map<std::string_view, DecodedSection> decoded_;
  std::map<std::string, std::string> encoded_;
};

}  // namespace rankfold::detail
