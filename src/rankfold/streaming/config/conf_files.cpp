#include "rankfold/streaming/config/conf_files.h"

#include <libxml/parser.h>
#include <libxml/xinclude.h>

#include <memory>
#include <set>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/streaming/config/property_names.h"

namespace rankfold::detail::streaming {
namespace {

std::string_view name_of(const xmlNode* node) { return reinterpret_cast<const char*>(node->name); }

// A property's part is a child element or an attribute.
std::string part_of(xmlNode* property, const char* name) {
  xmlNode* node = xmlFirstElementChild(property);
  while (node != nullptr && name_of(node) != name) node = xmlNextElementSibling(node);
  const std::unique_ptr<xmlChar, xmlFreeFunc> text(
      node != nullptr ? xmlNodeGetContent(node)
                      : xmlGetProp(property, reinterpret_cast<const xmlChar*>(name)),
      xmlFree);
  return text ? reinterpret_cast<const char*>(text.get()) : "";
}

struct ConfReader {
  Properties properties;
  std::set<std::string> final_names;

  void read_file(const std::string& path) {
    constexpr int options =
        XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOXINCNODE;
    xmlSetStructuredErrorFunc(nullptr, [](void*, auto) {});
    const std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> document(
        xmlReadFile(path.c_str(), nullptr, options), xmlFreeDoc);
    if (!document) throw Error("cannot read " + path + " as a Hadoop configuration");
    if (xmlXIncludeProcessFlags(document.get(), options) < 0)
      throw Error("cannot read a file that the configuration " + path + " includes");
    read_element(xmlDocGetRootElement(document.get()));
  }

  void read_element(xmlNode* element) {
    if (element == nullptr) return;
    if (name_of(element) == "property") return read_property(element);
    for (xmlNode* node = xmlFirstElementChild(element); node != nullptr;
         node = xmlNextElementSibling(node))
      read_element(node);
  }

  void read_property(xmlNode* property) {
    const std::string name = current_name(trim(part_of(property, "name")));
    const std::string value = part_of(property, "value");
    if (name.empty() || final_names.contains(name)) return;
    if (!value.empty()) properties.set(name, value);
    if (trim(part_of(property, "final")) == "true") final_names.insert(name);
  }
};

}  // namespace

Properties read_conf_files(const std::vector<std::string>& paths) {
  ConfReader reader;
  for (const std::string& path : paths) reader.read_file(path);
  return std::move(reader.properties);
}

}  // namespace rankfold::detail::streaming
