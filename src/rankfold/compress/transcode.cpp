#include "rankfold/compress/transcode.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>

namespace rankfold::detail {
namespace {

icu::LocalUConverterPointer open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status) != 0) {
    throw UsageError(excerpt(encoding) + " is not known; try latin1, windows-1252 or utf-16le");
  }
  return converter;
}

class Transcoder : public ByteSource {
 public:
  Transcoder(const std::string& encoding, BufferedReader& in, std::string name)
      : encoding_(encoding), from_(open_converter(encoding)), in_(in), name_(std::move(name)) {}

  std::size_t read(std::span<char> to) override {
    char* target = to.data();
    while (target == to.data() && !ended_) {
      const bool last = in_.view().empty() && !in_.fill();
      const std::string_view view = in_.view();
      const char* const start = view.empty() ? "" : view.data();
      const char* source = start;
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, to.data() + to.size(), &source,
                     start + view.size(), pivot_.data(), &pivot_read_, &pivot_written_,
                     pivot_.data() + pivot_.size(), 0, static_cast<UBool>(last), &status);
      in_.consume(static_cast<std::size_t>(source - start));
      lines_ += std::count(to.data(), target, '\n');
      if (status == U_BUFFER_OVERFLOW_ERROR) continue;
      if (U_FAILURE(status) != 0) {
        const auto line = 1 + lines_ + std::count(pivot_read_, pivot_written_, u'\n');
        throw Error(fmt::format("{}:{}: not valid {}; name the file's encoding with --encoding",
                                name_, line, encoding_));
      }
      ended_ = last;
    }
    return static_cast<std::size_t>(target - to.data());
  }

 private:
  std::string encoding_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_ = open_converter("UTF-8");
  BufferedReader& in_;
  std::string name_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
  std::ptrdiff_t lines_ = 0;
  bool ended_ = false;
};

}  // namespace

void check_encoding(const std::string& encoding) { open_converter(encoding); }

std::string foreign_encoding(std::string_view head, const std::string& declared) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string start(head.substr(0, 4));
  const char* marked =
      ucnv_detectUnicodeSignature(start.c_str(), static_cast<int>(start.size()), nullptr, &status);
  // UTF-7's mark is ordinary ASCII.
  if (marked != nullptr && std::string_view(marked).starts_with("UTF") && !start.starts_with('+')) {
    return std::string_view(marked) == "UTF-8" ? "" : marked;
  }
  return ucnv_compareNames(declared.c_str(), "UTF-8") == 0 ? "" : declared;
}

std::unique_ptr<ByteSource> transcode(const std::string& encoding, BufferedReader& in,
                                      const std::string& name) {
  return std::make_unique<Transcoder>(encoding, in, name);
}

}  // namespace rankfold::detail
