#pragma once

#include "rankfold/engine/engine.h"
#include "rankfold/table/plan.h"

namespace rankfold::detail {

// The result of a step that moves lines about. If another step follows, the lines carry their
// cells, from which that one gets its fields.
class DerivedTable : public OpenTable {
 public:
  DerivedTable(Engine& engine, std::vector<Field> fields)
      : engine_(engine), fields_(std::move(fields)) {}

  RowPass pass(std::vector<Projection> projections) final;

 protected:
  virtual LinePass lines(const Form& form) = 0;

  Engine& engine_;

 private:
  std::vector<Field> fields_;
};

// One that has some of another's rows.
class SomeRowsOf : public DerivedTable {
 public:
  SomeRowsOf(Engine& engine, std::vector<Field> fields, std::unique_ptr<OpenTable> from)
      : DerivedTable(engine, std::move(fields)), from_(std::move(from)) {}

  Origin origin() override { return from_->origin(); }
  std::vector<std::string> names() override { return from_->names(); }
  std::uint64_t bytes_of_input() const override { return from_->bytes_of_input(); }

 protected:
  std::unique_ptr<OpenTable> from_;
};

}  // namespace rankfold::detail
