#pragma once

#include "rankfold/columns/text/value_text.h"
#include "rankfold/formats/csv/csv_writer.h"
#include "rankfold/output/sink.h"

namespace rankfold::detail {

// What TSV and CSV share. Each cell is followed by the separator, until the row's end takes it
// back.
class DelimitedSink : public Sink {
 public:
  void number(std::int64_t cell) final { write_number(cell); }
  void number(std::uint64_t cell) final { write_number(cell); }
  void number(double cell) final { write_number(cell); }
  void number(float cell) final { write_number(cell); }
  void numeral(std::string_view cell) final {
    out_.append(cell);
    end_cell();
  }
  void missing() final { end_cell(); }

 protected:
  DelimitedSink(Bytes& out, char separator) : out_(out), separator_(separator) {}

  void end_cell() {
    out_.push_back(separator_);
    ++cells_;
  }
  // Returns how many cells the row has.
  std::size_t end_cells() {
    const std::size_t count = cells_;
    if (count > 0) out_.truncate(out_.size() - 1);
    cells_ = 0;
    return count;
  }

  Bytes& out_;

 private:
  void write_number(auto cell) {
    append_number(out_, cell);
    end_cell();
  }

  char separator_;
  std::size_t cells_ = 0;
};

class TsvSink final : public DelimitedSink {
 public:
  explicit TsvSink(Bytes& out) : DelimitedSink(out, '\t') {}

  void text(std::string_view cell) override {
    append_tsv_cell(out_, cell);
    end_cell();
  }
  void end_row() override {
    end_cells();
    out_.push_back('\n');
  }
};

// As RFC 4180 has it. Unless `raw`, a ' goes before text that a spreadsheet would run.
class CsvSink final : public DelimitedSink {
 public:
  CsvSink(Bytes& out, bool raw) : DelimitedSink(out, ','), raw_(raw) {}

  void text(std::string_view cell) override;
  void end_row() override;

 private:
  bool raw_;
};

}  // namespace rankfold::detail
