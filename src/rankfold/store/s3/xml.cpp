#include "rankfold/store/s3/xml.h"

#include <libxml/entities.h>
#include <libxml/parser.h>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail::s3 {
namespace {

std::string taken(xmlChar* text) {
  const std::unique_ptr<xmlChar, xmlFreeFunc> owner(text, xmlFree);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

}  // namespace

Xml::Xml(std::string_view document) {
  document = trim(document);
  document_.reset(xmlReadMemory(document.data(), static_cast<int>(document.size()), nullptr,
                                nullptr, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING),
                  xmlFreeDoc);
  node_ = xmlDocGetRootElement(document_.get());
}

std::string_view Xml::name() const {
  return node_ == nullptr ? "" : reinterpret_cast<const char*>(node_->name);
}

std::vector<Xml> Xml::children(std::string_view name) const {
  std::vector<Xml> found;
  Xml child = *this;
  for (child.node_ = xmlFirstElementChild(node_); child.node_ != nullptr;
       child.node_ = xmlNextElementSibling(child.node_)) {
    if (child.name() == name) found.push_back(child);
  }
  return found;
}

std::string Xml::text_of(std::string_view child) const {
  const std::vector<Xml> found = children(child);
  return found.empty() ? "" : taken(xmlNodeGetContent(found[0].node_));
}

std::string escape_for_xml(const std::string& text) {
  return taken(xmlEncodeSpecialChars(nullptr, reinterpret_cast<const xmlChar*>(text.c_str())));
}

}  // namespace rankfold::detail::s3
