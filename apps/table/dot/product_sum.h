#pragma once

#include <string>
#include <vector>

#include "jobs.h"

namespace jobs {

// A sum of products of a table's numbers, with nothing rounded on the way.
class ProductSum {
 public:
  void add(const Number& a, const Number& b);
  ProductSum operator+(ProductSum other) const;

  // A few numbers that add up to the sum exactly.
  std::vector<Number> parts() const;
  // Exact if all numbers were integers, else rounded once.
  // Throws an Error on overflow, which for integers is past 30 digits.
  std::string text() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& sum_& fractional_& too_long_;
  }

 private:
  ExactSum sum_;
  bool fractional_ = false;
  bool too_long_ = false;
};

}  // namespace jobs
