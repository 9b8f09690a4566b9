#pragma once

#include "rankfold/table/plan.h"

namespace rankfold::detail {

// A table that changes little of another.
class TableView : public OpenTable {
 public:
  explicit TableView(std::unique_ptr<OpenTable> from) : from_(std::move(from)) {}

  Origin origin() override { return from_->origin(); }
  std::vector<std::string> names() override { return from_->names(); }
  std::string name_of(const std::string& field) override { return from_->name_of(field); }
  std::uint64_t bytes_of_input() const override { return from_->bytes_of_input(); }

 protected:
  std::unique_ptr<OpenTable> from_;
};

}  // namespace rankfold::detail
