#pragma once

#include <string>

#include "rankfold/engine/engine.h"
#include "rankfold/output/output.h"

namespace rankfold::detail {

// A string for gnuplot in which nothing can end the string or run a command.
std::string gnuplot_text(std::string_view text);

// An SVG or PNG file that gnuplot draws.
class Picture {
 public:
  // Checks the name, and on rank 0 that gnuplot is there. Messages name `option`.
  Picture(const Comm& comm, const std::string& path, const std::string& option);

  bool is_png() const { return is_png_; }
  // Collective. Rank 0's script counts.
  void draw(Engine& engine, const Scratch& scratch, const std::string& script,
            Output& output) const;

 private:
  bool is_png_;
  std::string gnuplot_;
};

}  // namespace rankfold::detail
