#include "rankfold/text/stemmer.h"

#include <fmt/format.h>

#include <memory>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/sizes.h"

// conda-forge has no libstemmer, but Xapian holds the same algorithms.
#ifdef RANKFOLD_XAPIAN_STEMMERS
#include <xapian.h>
#else
#include <libstemmer.h>

#include "rankfold/base/public/integers.h"
#endif

namespace rankfold::detail {
namespace {

[[noreturn]] void refuse(const std::string& algorithm, const std::string& known) {
  throw UsageError(fmt::format("--stem: {} is not one of: none {}", excerpt(algorithm), known));
}

}  // namespace

#ifdef RANKFOLD_XAPIAN_STEMMERS

Stemmer make_stemmer(const std::string& algorithm) {
  try {
    return Xapian::Stem(algorithm);
  } catch (const Xapian::InvalidArgumentError&) {
    refuse(algorithm, Xapian::Stem::get_available_languages());
  }
}

#else

Stemmer make_stemmer(const std::string& algorithm) {
  const std::shared_ptr<sb_stemmer> stemmer(sb_stemmer_new(algorithm.c_str(), nullptr),
                                            sb_stemmer_delete);
  if (!stemmer) {
    std::string known;
    for (const char** name = sb_stemmer_list(); *name != nullptr; ++name)
      (known += known.empty() ? "" : " ") += *name;
    refuse(algorithm, known);
  }
  return [stemmer](const std::string& word) {
    const sb_symbol* stem = sb_stemmer_stem(
        stemmer.get(), reinterpret_cast<const sb_symbol*>(word.data()), narrow<int>(word.size()));
    if (stem == nullptr) throw std::bad_alloc();
    return std::string(stem, stem + sb_stemmer_length(stemmer.get()));
  };
}

#endif

}  // namespace rankfold::detail
