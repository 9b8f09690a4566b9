#pragma once

#include <string>
#include <vector>

#include "jobs.h"

namespace jobs {

// A sum of products of a table's numbers, with nothing rounded on the way.
class ProductSum {
 public:
  void add(const Number& a, const Number& b);

  // A few numbers that add up to the sum exactly.
  std::vector<Number> parts() const;
  // Collective. The sum over all ranks: exact if all numbers were integers, else rounded once.
  // Throws an Error on overflow, which for integers is past 30 digits.
  std::string across(Comm& comm) const;

 private:
  ExactSum sum_;
  bool fractional_ = false;
  bool too_long_ = false;
};

}  // namespace jobs
