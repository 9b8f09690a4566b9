#pragma once

#include "rankfold/cli/public/options.h"
#include "rankfold/plot/public/plot.h"

namespace rankfold {

// --plot and --title, for a job that can draw its result.
class PlotOptions {
 public:
  void declare(Options& options) {
    options.add("--plot FILE", path_, "Also draw it, as .svg or .png");
    options.add("--title TEXT", title_, "The plot's title");
  }

  // Collective. Nothing without --plot.
  std::optional<Plot> open(Job& job) const {
    if (path_.empty() && title_) throw UsageError("--title needs --plot");
    return path_.empty() ? std::nullopt : std::optional<Plot>(std::in_place, job, path_, title_);
  }

 private:
  std::string path_;
  std::optional<std::string> title_;
};

}  // namespace rankfold
