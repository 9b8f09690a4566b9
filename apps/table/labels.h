#pragma once

#include "jobs.h"

namespace jobs {

// A field as a plot names it.
inline std::string label_of(const Field& field) {
  return (all_digits(field.name) ? "field " : "") + field.name;
}

}  // namespace jobs
