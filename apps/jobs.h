#pragma once

#include <rankfold/job/run.h>

// The built-in jobs, each in the file of its name.
namespace jobs {

rankfold::Command wordcount();
rankfold::Command graph();
rankfold::Command pagerank();
rankfold::Command components();
rankfold::Command streaming();

}  // namespace jobs
