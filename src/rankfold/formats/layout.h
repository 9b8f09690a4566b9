#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rankfold/columns/text/locale.h"
#include "rankfold/formats/layout_sections.h"

namespace rankfold::detail {

// What the sniffer detects, once for a file or a directory of parts. Every shard gets a copy.
struct Layout {
  static constexpr std::size_t no_column = SIZE_MAX;

  std::string name;        // of its first file
  bool is_shared = false;  // by several shards
  bool has_parts = false;
  std::uint8_t format = 0;  // places in the lists of formats
  std::uint8_t table_format = 0;
  std::uint8_t test_set_format = 0;
  std::vector<std::string> notes;  // for the summary
  Locale locale;
  std::vector<Locale> locales;  // for each of a reader's slots, if any was sampled

  // Of any table: its header, and where the job's fields lie.
  std::vector<std::string> names;
  std::vector<std::size_t> columns;            // one for each field; none for a folder's key
  std::map<std::size_t, std::size_t> clocks;   // by field, the column that is joined to its date
  std::map<std::size_t, std::string> members;  // by field, a path into the JSON in its column
  bool clocks_are_utc = false;
  bool by_name = false;

  // What only one format needs, such as a DelimitedLayout.
  mutable LayoutSections sections;
  template <class Section>
  Section& of() {
    return sections.get<Section>();
  }
  template <class Section>
  const Section& of() const {
    return sections.get<Section>();
  }

  const Locale& locale_of(std::size_t slot) const {
    return locales.empty() ? locale : locales[slot];
  }
  bool is_ambiguous() const { return std::ranges::any_of(locales, &Locale::is_ambiguous); }

  void narrow(const std::vector<Evidence>& by_slot) {
    for (std::size_t slot = 0; slot < by_slot.size(); ++slot) locales[slot].narrow(by_slot[slot]);
  }

  // After all evidence: a column that is still ambiguous goes by the others, if those agree.
  void share_evidence() {
    Evidence of_all{{any_mark}, {any_order}};
    for (const Locale& one : locales) {
      of_all.marks[0] &= one.marks;
      of_all.orders[0] &= one.orders;
    }
    for (Locale& one : locales) {
      if (one.is_ambiguous()) one.narrow(of_all);
    }
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& name& is_shared& has_parts& format& table_format& test_set_format& notes& locale&
        locales;
    archive& names& columns& clocks& members& clocks_are_utc& by_name& sections;
  }
};

}  // namespace rankfold::detail
