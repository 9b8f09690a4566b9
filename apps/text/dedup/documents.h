#pragma once

#include "jobs.h"

namespace jobs {

// A document is known by its position in the input.
using Position = std::uint64_t;

// All that is kept of a document between the stages.
struct Document {
  std::uint64_t bytes = 0;  // of its text
  std::string id;
  std::string print;  // what it is compared by; empty if it has no text

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& bytes& id& print;
  }
};
using Documents = Dataset<Nothing, Document>;

// Each document that is not the first of its cluster, with that one.
using Duplicates = Dataset<Position, Position>;

// `print_of(text, print)` makes a text's print.
template <class PrintOf>
Documents read_documents(Job& job, Corpus& corpus, bool keeps_ids, PrintOf print_of) {
  std::uint64_t& without_text = job.counter("records without text");
  Document document;
  return corpus.records().map<Nothing, Document>([&](const TextRecord& record, auto& emit) {
    document.bytes = record.text.size();
    if (keeps_ids) document.id = record.id;
    document.print.clear();
    record.text.empty() ? void(++without_text) : print_of(record.text, document.print);
    emit(Nothing{}, document);
  });
}

template <class T>
void append_bytes(std::string& print, const T& value) {
  print.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T bytes_at(std::string_view print, std::size_t offset) {
  T value;
  print.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

// Texts are equal if their hashes of 128 bits are.
inline void exact_print(std::string_view text, std::string& print) {
  append_bytes(print, long_hash(text));
}

inline Duplicates exact_duplicates(const Documents& documents) {
  const auto by_hash = [](Nothing, const std::pair<Document, Position>& placed, auto& emit) {
    if (!placed.first.print.empty()) emit(placed.first.print, placed.second);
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
