#pragma once

// What is kept of each document, and the search for exact duplicates.

#include "jobs.h"

namespace jobs {

// A document is known by its position in the input.
using Position = std::uint64_t;

// All that is kept of a document between the stages.
struct Document {
  std::uint64_t bytes = 0;  // of its text
  std::string id;
  std::string fingerprint;  // what it is compared by; empty if it has no text

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& bytes& id& fingerprint;
  }
};
using Documents = Dataset<Nothing, Document>;

// Each document that is not the first of its cluster, with that one.
using Duplicates = Dataset<Position, Position>;

// `fingerprint_of(text, fingerprint)` makes a text's fingerprint.
template <class FingerprintOf>
Documents read_documents(Job& job, Corpus& corpus, bool keeps_ids, FingerprintOf fingerprint_of) {
  std::uint64_t& without_text = job.counter("records without text");
  Document document;
  return corpus.records().map<Nothing, Document>([&](const TextRecord& record, auto& emit) {
    document.bytes = record.text.size();
    if (keeps_ids) document.id = record.id;
    document.fingerprint.clear();
    record.text.empty() ? void(++without_text) : fingerprint_of(record.text, document.fingerprint);
    emit(Nothing{}, document);
  });
}

template <class T>
void append_bytes(std::string& fingerprint, const T& value) {
  fingerprint.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T bytes_at(std::string_view fingerprint, std::size_t offset) {
  T value;
  fingerprint.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

// Texts are equal if their hashes of 128 bits are.
inline void exact_fingerprint(std::string_view text, std::string& fingerprint) {
  append_bytes(fingerprint, long_hash(text));
}

inline Duplicates exact_duplicates(const Documents& documents) {
  const auto by_hash = [](Nothing, const std::pair<Document, Position>& placed, auto& emit) {
    if (!placed.first.fingerprint.empty()) emit(placed.first.fingerprint, placed.second);
  };
  const auto after_first = [](const std::string&, auto& positions, auto& emit) {
    std::optional<Position> first;
    for (const Position position : positions)
      first ? emit(position, *first) : void(first = position);
  };
  return documents.with_positions()
      .group<std::string, Position>(by_hash)
      .reduce<Position, Position>(after_first);
}

}  // namespace jobs
