// Runs a Hadoop Streaming job unchanged.

#include <rankfold/rankfold.h>
#include <rankfold/streaming/public/streaming.h>

#include "jobs.h"

using namespace rankfold;

namespace {

struct Streaming {
  static constexpr About about{"streaming", "Run a Hadoop Streaming job",
                               "-input books/ -output counts -files map.py,sum.py -mapper map.py "
                               "-reducer sum.py -numReduceTasks 4"};
  streaming::Arguments arguments;

  void declare(Options& options) { streaming::declare(options, arguments); }
  void run(Job& job) const { streaming::run(job, arguments); }
};

}  // namespace

Command jobs::streaming() { return command<Streaming>(); }
