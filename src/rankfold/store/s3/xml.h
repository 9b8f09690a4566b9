#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct _xmlDoc;
struct _xmlNode;

namespace rankfold::detail::s3 {

// An element of a response. One that is missing has no name, children or text.
class Xml {
 public:
  explicit Xml(std::string_view document);  // its root; missing if it is malformed

  std::string_view name() const;
  std::vector<Xml> children(std::string_view name) const;
  std::string text_of(std::string_view child) const;

 private:
  std::shared_ptr<_xmlDoc> document_;
  _xmlNode* node_ = nullptr;
};

std::string escape_for_xml(const std::string& text);

}  // namespace rankfold::detail::s3
