// Splittable XML. The file is cut at its records' start tags, and libxml2's SAX parser reads each
// record under a root of its own. So any rank can start anywhere, but no DTD applies.

#include "rankfold/formats/documents/xml_records.h"

#include <fmt/format.h>
#include <libxml/parser.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

std::string_view as_text(const xmlChar* start) { return reinterpret_cast<const char*>(start); }
std::string_view as_text(const xmlChar* start, const xmlChar* end) {
  return {reinterpret_cast<const char*>(start), reinterpret_cast<const char*>(end)};
}

struct XmlFault {
  std::string reason;
  int line;
};

// libxml2's SAX parser, with no handler that could declare or fetch anything.
class XmlParser : Immovable {
 public:
  explicit XmlParser(XmlHandler& handler) : handler_(handler) {
    xmlSAXHandler events{};
    events.initialized = XML_SAX2_MAGIC;
    events.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                               const xmlChar**, int attributes, int, const xmlChar** parts) {
      within(self, [&](XmlParser& parser) { parser.open(as_text(name), attributes, parts); });
    };
    events.endElementNs = [](void* self, const xmlChar*, const xmlChar*, const xmlChar*) {
      within(self, [](XmlParser& parser) { parser.close(); });
    };
    events.characters = [](void* self, const xmlChar* text, int length) {
      within(self, [&](XmlParser& parser) {
        if (parser.collected_ != nullptr) parser.collected_->append(as_text(text, text + length));
      });
    };
    events.cdataBlock = events.ignorableWhitespace = events.characters;
    // Newer versions pass the error as const.
    events.serror = [](void* self, auto* error) {
      within(self, [&](XmlParser& parser) {
        if (parser.fault_ ||
            (error->level != XML_ERR_FATAL && error->code != XML_WAR_UNDECLARED_ENTITY))
          return;
        parser.fault_ = {std::string(trim(error->message != nullptr ? error->message : "")),
                         error->line};
      });
    };
    context_.reset(xmlCreatePushParserCtxt(&events, this, nullptr, 0, nullptr));
    if (!context_) throw std::bad_alloc();
  }

  // The parts are one document. Only one without a prolog may be past libxml2's usual limits.
  std::optional<XmlFault> parse(std::initializer_list<std::string_view> parts, bool has_prolog) {
    xmlCtxtResetPush(context_.get(), nullptr, 0, nullptr, nullptr);
    xmlCtxtUseOptions(context_.get(),
                      XML_PARSE_NONET | XML_PARSE_IGNORE_ENC | (has_prolog ? 0 : XML_PARSE_HUGE));
    context_->userData = this;
    path_.clear();
    collected_ = nullptr;
    fault_.reset();
    int status = 0;
    for (std::string_view part : parts) {
      for (; !part.empty() && !fault_; part.remove_prefix(std::min(part.size(), mib)))
        xmlParseChunk(context_.get(), part.data(), static_cast<int>(std::min(part.size(), mib)), 0);
    }
    if (!fault_) status = xmlParseChunk(context_.get(), nullptr, 0, 1);
    if (thrown_) std::rethrow_exception(thrown_);
    if (!fault_ && status != 0 && status < XML_NS_ERR_XML_NAMESPACE)
      fault_ = {"it is not well formed", 1};
    return fault_;
  }

 private:
  // No exception may pass through the library.
  template <class Work>
  static void within(void* self, Work work) {
    XmlParser& parser = *static_cast<XmlParser*>(self);
    try {
      if (!parser.thrown_) work(parser);
    } catch (...) {
      parser.thrown_ = std::current_exception();
    }
  }

  XmlHandler::Path below_root() const { return std::span(path_).subspan(1); }

  // Each attribute has five parts, of which the last two enclose its value.
  void open(std::string_view name, int attributes, const xmlChar** parts) {
    path_.push_back(name);
    if (path_.size() == 1 || collected_ != nullptr) return;
    collected_ = handler_.open(below_root(), [&](std::string_view wanted) {
      for (const xmlChar** part = parts; part != parts + 5 * attributes; part += 5) {
        // The library leaves & as a reference.
        if (as_text(part[0]) == wanted) return decode_entities(as_text(part[3], part[4]));
      }
      return std::string();
    });
    collecting_depth_ = path_.size();
  }

  void close() {
    if (path_.size() == collecting_depth_) collected_ = nullptr;
    if (path_.size() > 1 && collected_ == nullptr) handler_.close(below_root());
    path_.pop_back();
  }

  XmlHandler& handler_;
  std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> context_{
      nullptr, [](xmlParserCtxt* context) {
        xmlFreeDoc(context->myDoc);  // which a DTD within the file makes
        xmlFreeParserCtxt(context);
      }};
  std::vector<std::string_view> path_;  // the names lie in the parser's dictionary
  std::string* collected_ = nullptr;
  std::size_t collecting_depth_ = 0;
  std::optional<XmlFault> fault_;
  std::exception_ptr thrown_;
};

const char* start_of_line(std::string_view text, int line) {
  for (; line > 1 && text.find('\n') != npos; --line) take_until(text, "\n");
  return text.data();
}

}  // namespace

bool path_is(XmlHandler::Path path, std::initializer_list<std::string_view> names) {
  return path.size() == names.size() && std::equal(path.rbegin(), path.rend(), std::rbegin(names));
}

std::string_view root_element_of(const ShardReader& shard) {
  std::string_view rest = trim(shard.head().substr(0, 16 * kib));
  while (rest.starts_with("<?") || rest.starts_with("<!"))
    rest.remove_prefix(std::min(rest.size(), rest.find('<', 1)));
  const std::size_t end = rest.find_first_of(" \t\r\n/>");
  return rest.starts_with('<') && end != npos ? rest.substr(1, end - 1) : "";
}

bool XmlRecords::recognizes(const ShardReader& shard) const {
  return root_element_of(shard) == root;
}

void XmlRecords::read(ShardReader& shard, XmlHandler& handler) const {
  if (shard.is_empty()) return;
  if (shard.is_first() && !recognizes(shard))
    throw Error(fmt::format("{}:1: it does not start with <{}>; see --format", shard.name(), root));
  const std::string opening = fmt::format("<{}>", root);
  const std::string closing = fmt::format("</{}>", root);
  XmlParser parser(handler);
  const auto parse = [&](std::string_view text, bool has_prolog, bool is_last) {
    if (has_prolog) text = {trim(text).data(), text.data() + text.size()};
    const bool is_closed = before_text(text, closing) < text.size();
    handler.clear();
    const auto fault = parser.parse({has_prolog ? "" : std::string_view(opening), text,
                                     is_closed || is_last ? "" : std::string_view(closing)},
                                    has_prolog);
    if (!fault) return shard.guard(text.data(), [&] { handler.give(text); });
    if (is_last && !is_closed)
      throw Error(fmt::format("{}: the file is cut short here, before {}",
                              shard.place_of(text.data() + text.size()), closing));
    shard.reject(start_of_line(text, fault->line),
                 "malformed XML: " + excerpt(fault->reason) +
                     (is_utf8(text) ? "" : ". It is not UTF-8: name its encoding with --encoding"));
  };
  read_marked_chunks(shard, {record}, [&](const MarkedChunk& chunk) {
    std::string_view rest = chunk.text;
    bool has_prolog = chunk.is_lead;
    // Where files were joined, one's end and the next one's start share a chunk.
    for (std::size_t end = 0;
         (end = before_text(rest, closing) + closing.size()) < rest.size() &&
         rest.find(std::string_view(opening).substr(0, root.size() + 1), end) != npos;
         has_prolog = true) {
      parse(rest.substr(0, end), has_prolog, false);
      rest.remove_prefix(end);
    }
    parse(rest, has_prolog, chunk.is_last);
  });
}

}  // namespace rankfold::detail
