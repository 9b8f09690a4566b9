#pragma once

#include <memory>
#include <span>
#include <vector>

#include "rankfold/formats/markers.h"

namespace rankfold::detail {

// Collects what a format wants from the elements of a chunk's records.
class XmlHandler : Immovable {
 public:
  // Names without their prefixes, from the record's own down.
  using Path = std::span<const std::string_view>;
  using AttributeOf = FunctionRef<std::string(std::string_view name)>;  // empty if it has none

  virtual ~XmlHandler() = default;
  // Returns where the text within the element is to be appended, if anywhere.
  virtual std::string* open(Path path, AttributeOf attribute) = 0;
  virtual void close(Path /*path*/) {}
  // After each chunk: it was well formed, so its records can be given; or else they are dropped.
  virtual void give(std::string_view xml) = 0;
  virtual void clear() = 0;
};

bool path_is(XmlHandler::Path path, std::initializer_list<std::string_view> names);

// The name of the first element, if the shard starts as XML does.
std::string_view root_element_of(const ShardReader& shard);

// One root around any number of records. Each chunk from a record's start to the next is parsed
// on its own, so ranks can start anywhere. No DTD or entity is ever loaded.
struct XmlRecords {
  std::string_view root;
  std::string_view record;  // its start tag

  bool recognizes(const ShardReader& shard) const;
  std::size_t whole_records(std::string_view text) const {
    return StartMarker{record}.before_last(text);
  }
  void read(ShardReader& shard, XmlHandler& handler) const;
};

}  // namespace rankfold::detail
